// Pulls everything afresh, and swaps it in with one transaction. A reset that is cut short changes nothing.
import { toSynodError } from "../error.js";
import { sameJson } from "../json.js";
import type { Transport } from "../transport.js";
import type { Page, Result } from "../wire.js";
import { applyResult, giveUp, unnumber } from "./answers.js";
import { Chain } from "./chain.js";
import { type Feeds, resetError } from "./feeds.js";
import { applyGroupList, applyPage } from "./pages.js";
import { everyRecord, type State } from "./state.js";
import { type Edit, splitKey } from "./write.js";

/** Nothing else may push or pull meanwhile. */
export async function reset(
  state: State,
  transport: Transport,
  feeds: Feeds,
  reason: string | undefined,
): Promise<void> {
  const { body, epoch } = await feeds.acknowledgement();
  const acknowledged = body.acknowledged ?? 0;
  const replaced = epoch !== (state.identity.epoch ?? epoch);
  const unexplained = replaced && reason !== "epoch_changed" && reason !== "erased";
  if (reason === "erased" || (unexplained && (await wasErased(state, transport)))) {
    return state.database.transact(() => {
      state.dropCopy();
      for (const table of [state.outbox, state.journal, state.failed, state.unknown, state.lost]) table.clear();
      state.amend({ epoch, acknowledged });
    });
  }
  const receipts = replaced ? await fetchReceipts(state, feeds, acknowledged) : undefined;
  const pages: [string, Page][] = [];
  for (const feed of state.feeds) {
    for (let page: Page | undefined; !page || page.more; ) {
      const reply = await feeds.pull(feed, page?.cursor);
      if (reply.epoch !== epoch) throw resetError("epoch_differs");
      page = reply.body;
      pages.push([feed, page]);
    }
  }
  const groups = await feeds.fetchConflicts(everyRecord);

  await state.database.transact(() => {
    const known = receipts ? acknowledgedRecords(state) : [];
    state.dropCopy();
    for (const [feed, page] of pages) applyPage(state, feed, page);
    applyGroupList(state, everyRecord, groups);
    state.unlisted.clear();
    if (!receipts) return;
    for (const { key, version, fields } of known) {
      const now = state.records.get(key);
      const survived = now?.fields && (now.version > version || sameJson(now.fields, fields));
      if (fields && !survived) state.lost.set(key, { ...splitKey(key), fields });
    }
    carryOver(state, receipts, acknowledged);
    state.amend({ epoch, acknowledged });
  });
}

/** Only a refusal says whether the space was restored or erased, and this request changes nothing. */
async function wasErased(state: State, transport: Transport): Promise<boolean> {
  const headers = { "Synod-Epoch": `${state.identity.epoch}` };
  try {
    await transport.send({ path: "commands/player/sync", headers, body: '{"capabilities":[]}' });
  } catch (error) {
    const { problem } = toSynodError(error);
    if (problem?.code !== "reset_required") throw error;
    return problem.reason === "erased";
  }
  throw toSynodError("the server names two epochs");
}

/** The records that the old history had confirmed, own edits that the feed never brought among them. */
function acknowledgedRecords(state: State) {
  const known = new Map([...state.records.rows].map(([key, { version, fields }]) => [key, { key, version, fields }]));
  for (const [key, chain] of state.chains) {
    const accepted = new Chain();
    let version = 0;
    for (let edit = chain.first; edit; edit = chain.after(edit.id)) {
      const settled = state.settled.get(edit.id);
      if (!settled) break;
      accepted.put(settled);
      version = settled.version;
    }
    const pulled = state.records.get(key);
    if (accepted.first) known.set(key, { key, version, fields: accepted.layOver(pulled?.fields, pulled?.buried) });
  }
  return [...known.values()];
}

async function fetchReceipts(state: State, feeds: Feeds, acknowledged: number): Promise<Map<string, Result>> {
  const receipts = new Map<string, Result>();
  for (const write of [...state.outbox.rows.values()]) {
    // A sequence above the acknowledgement has no receipt.
    if (write.kind === "command" || !write.sequence || write.sequence > acknowledged) break;
    const result = await feeds.ownResult(write.id);
    if (result) receipts.set(write.id, result);
  }
  return receipts;
}

/** Versions of the old history mean nothing in the new one, so no edit may lean on them. */
function carryOver(state: State, receipts: ReadonlyMap<string, Result>, acknowledged: number): void {
  const cause = { reason: "epoch_changed" };
  const edits = () => [...state.outbox.rows.values()].filter((write): write is Edit => write.kind !== "command");
  for (const edit of edits()) {
    const receipt = receipts.get(edit.id);
    if (receipt) applyResult(state, edit, receipt);
    else if (edit.sequence && edit.sequence <= acknowledged) giveUp(state, edit, cause, state.unknown);
  }
  unnumber(state);
  for (const { id } of edits()) {
    const edit = state.outbox.get(id) as Edit | undefined;
    if (!edit) continue;
    if (edit.kind === "delete" || edit.kind === "resolve" || edit.expectedVersion !== undefined) {
      giveUp(state, edit, cause);
    } else {
      const stands = edit.dependsOn && (state.outbox.get(edit.dependsOn) || receipts.has(edit.dependsOn));
      state.outbox.set(id, { ...edit, base: 0, dependsOn: stands ? edit.dependsOn : undefined });
    }
  }
}
