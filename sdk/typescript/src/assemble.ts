import { SynodError } from "./error.js";
import { newId } from "./id.js";
import { checkOptions, policiesOf, type SpaceOptions, slotRulesOf } from "./options.js";
import { Commands } from "./projections/commands.js";
import { Projections } from "./projections/projections.js";
import { Edits } from "./replica/edits.js";
import { Feeds, feedOf } from "./replica/feeds.js";
import { Overview } from "./replica/overview.js";
import { Sender } from "./replica/sender.js";
import { Shown } from "./replica/shown.js";
import { State } from "./replica/state.js";
import { StoredCommands } from "./replica/stored-commands.js";
import { Syncer } from "./replica/syncer.js";
import { Tabs } from "./replica/tabs.js";
import { Database } from "./store/database.js";
import { defaultTiming } from "./timing.js";
import { Transport } from "./transport.js";

export type Parts = Awaited<ReturnType<typeof assemble>>;

/** Opens the store, and joins the parts of a space. It waits for no network. */
export async function assemble(options: SpaceOptions) {
  checkOptions(options);
  const rules = slotRulesOf(options);
  const timing = {
    ...defaultTiming,
    ...Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)),
  };
  const log = await options.store.open();
  const database = new Database(log);
  const state = new State(database, options.views?.map(feedOf) ?? [""]);
  await database
    .transact(() => claimForSpace(state, options.space))
    .catch(async (error) => {
      await database.close();
      throw error;
    });

  const closing = new AbortController();
  const closed = closing.signal;
  // Every request listens to it, and Node 20 would take more than ten for a leak.
  globalThis.process?.getBuiltinModule?.("node:events").setMaxListeners(0, closed);
  const admit = (actor: string) => database.transact(() => claimForActor(state, actor));
  const transport = new Transport(options, timing.timeoutMs, admit, closed);
  const projections = new Projections(transport, rules, timing, closed);
  const commands = new Commands(transport, projections, policiesOf(options), timing, closed);
  const shown = new Shown(state);
  const overview = new Overview(state);

  const tabs: Tabs = new Tabs(log.sharedAs, {
    lead: () => void (options.live !== false && syncer.run()),
    sync: () => syncer.sync(),
    refresh: () => database.transact(() => {}),
    hear(news) {
      if (news.kind === "hints") return projections.hear(news.hints);
      // The commits that a reset skips may have changed any slot.
      if (news.kind === "reset") return projections.refresh([...projections.slots.filled.keys()]);
      if (news.kind === "conflict") return overview.conflictMet.emit(news.report);
      const cameBack = overview.status !== news.health.status && news.health.status === "up_to_date";
      if (news.health.error?.code === "forbidden") projections.forget();
      overview.setHealth(news.health);
      if (cameBack && options.live !== false) projections.reconcile().catch(() => {});
      return cameBack ? projections.hear([]) : undefined;
    },
  });
  const feeds = new Feeds(state, transport, (hints) => tabs.tell({ kind: "hints", hints }));
  const stored = new StoredCommands(state, commands, feeds, timing);
  const shared = { state, transport, feeds, commands: stored };
  const sender = new Sender({
    ...shared,
    rebase: options.rebase,
    report: (report) => tabs.tell({ kind: "conflict", report }),
  });
  const syncer = new Syncer({
    ...shared,
    sender,
    projections,
    timing,
    closed,
    report: (health) => tabs.tell({ kind: "health", health }),
    afterReset: () => tabs.tell({ kind: "reset" }),
  });

  shown.publish();
  overview.setHealth({ status: options.live === false ? "offline" : "syncing" });
  database.committed.add((wrote) => {
    if (wrote) tabs.stored();
    overview.forget();
    shown.publish();
    overview.changed.emit();
  });
  tabs.join(closed);

  const close = async () => {
    closing.abort();
    await syncer.idle();
    await database.close().finally(() => tabs.leave());
  };
  return {
    state,
    shown,
    overview,
    edits: new Edits(state, shown),
    transport,
    projections,
    commands,
    stored,
    tabs,
    close,
  };
}

function claimForSpace(state: State, space: string): void {
  if (state.isNew) state.amend({ replica: newId(), space, acknowledged: 0 });
  if (state.identity.space !== space)
    throw new SynodError("wrong_space", `the store belongs to the space ${state.identity.space}`);
}

function claimForActor(state: State, actor: string): void {
  const owner = state.identity.actor ?? actor;
  if (owner !== actor) throw new SynodError("wrong_actor", `the store belongs to ${owner}, and the token to ${actor}`);
  state.amend({ actor });
}
