import { SynodError, toSynodError } from "../error.js";
import { type JsonObject, stringifyJson } from "../json.js";
import type { Transport } from "../transport.js";
import { type FieldConflict, maxBodyBytes, maxPushMutations, type Operation, type Result } from "../wire.js";
import { applyResult, giveUp, refuse, unnumber } from "./answers.js";
import { checkOperations } from "./edits.js";
import type { Feeds } from "./feeds.js";
import type { State } from "./state.js";
import type { StoredCommands } from "./stored-commands.js";
import { type Edit, type QueuedCommand, recordKey } from "./write.js";

// A character takes at most three bytes, so this much text always fits a body.
const pushChars = maxBodyBytes / 4;

/** Gives the operations to send in place of an edit that met a newer value. `current` is the record as pulled. */
export type Rebase = (edit: Edit, current: JsonObject | undefined) => readonly Operation[];

/** An own edit that met a newer value, which the server kept beside it. */
export interface ConflictReport {
  readonly edit: Edit;
  readonly conflicts: readonly FieldConflict[];
}

interface Parts {
  readonly state: State;
  readonly transport: Transport;
  readonly feeds: Feeds;
  readonly commands: StoredCommands;
  readonly rebase: Rebase | undefined;
  readonly report: (report: ConflictReport) => void;
}

interface Batch {
  readonly edits: Edit[];
  readonly texts: string[];
  readonly command?: QueuedCommand;
}

/** Sends the outbox in order, one push at a time. */
export class Sender {
  readonly #parts: Parts;
  #greeted = false;
  #limit = maxPushMutations;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Asks what the server has processed, since this store may have come from a backup. */
  async greet(): Promise<void> {
    if (!this.#greeted) await this.#parts.feeds.hearAcknowledgement();
    this.#greeted = true;
  }

  async drain(stop: AbortSignal): Promise<void> {
    const { state, commands } = this.#parts;
    await this.greet();
    await commands.resendJournal();
    while (state.outbox.rows.size > 0 && !stop.aborted) {
      const batch = await state.database.transact(() => this.#number());
      if (batch.command) await commands.send(batch.command, state.outbox);
      else if (batch.edits.length > 0) await this.#push(batch);
    }
  }

  #number(): Batch {
    const { outbox, identity } = this.#parts.state;
    const batch: Batch = { edits: [], texts: [] };
    let highest = identity.acknowledged;
    let chars = 0;
    for (const write of outbox.rows.values()) {
      if (write.kind === "command") return batch.edits.length > 0 ? batch : { ...batch, command: write };
      if (batch.edits.length === this.#limit || (write.after && outbox.get(write.after))) break;
      const edit = write.sequence ? write : { ...write, sequence: highest + 1 };
      const text = encode(edit, identity.replica);
      chars += text.length + 1;
      if (chars > pushChars && batch.edits.length > 0) break;
      highest = Math.max(highest, edit.sequence ?? 0);
      outbox.set(edit.id, edit);
      batch.edits.push(edit);
      batch.texts.push(text);
    }
    return batch;
  }

  async #push({ edits, texts }: Batch): Promise<void> {
    const { state, transport, feeds, rebase } = this.#parts;
    const head = JSON.stringify({ epoch: state.identity.epoch, on_conflict: rebase ? "pull" : "resolve" });
    const body = `${head.slice(0, -1)},"mutations":[${texts}]}`;
    let results: readonly Result[];
    try {
      // A server may cut off such an upload before its 413 can be read.
      if (body.length > pushChars && new TextEncoder().encode(body).length > maxBodyBytes) {
        const problem = { status: 413, code: "too_large", detail: `a write may have ${maxBodyBytes} bytes` };
        throw new SynodError(problem.code, problem.detail, { problem });
      }
      results = (await transport.send<{ results: Result[] }>({ path: "push", body })).body.results;
    } catch (cause) {
      return this.#split(edits, toSynodError(cause));
    }
    if (!edits.every((edit, i) => edit.id === results[i]?.id))
      throw toSynodError("the results are not those of the push");
    this.#limit = Math.min(this.#limit * 2, maxPushMutations);
    // A store from a backup may hold an edit that was later sent under another sequence.
    const reused = results.find(({ reason }) => reason === "identity_reused");
    const earlier = reused && (await feeds.ownResult(reused.id));
    const answered = await state.database.transact(() => {
      const open = edits.findIndex((edit, i) => {
        if (earlier?.id !== edit.id) return !applyResult(state, edit, results[i] as Result);
        unnumber(state);
        return !applyResult(state, edit, earlier);
      });
      return open < 0 ? edits.length : open;
    });
    for (const [i, result] of results.slice(0, answered).entries()) this.#report(edits[i] as Edit, result);
    const status = results[answered]?.status;
    if (status === "pull_required" && rebase) await this.#rebase(edits[answered] as Edit, rebase);
    else if (answered === 0 && status !== "mutation_gap") throw toSynodError(`the push got no further than ${status}`);
  }

  #report(edit: Edit, { status, conflicts = [] }: Result): void {
    if (status === "conflict" || status === "partial") this.#parts.report({ edit, conflicts });
  }

  /** Halves the pushes until the edit that the server refuses is alone. */
  async #split(edits: readonly Edit[], error: SynodError): Promise<void> {
    const { state, feeds } = this.#parts;
    if (![400, 413, 500].includes(error.problem?.status ?? 0)) throw error;
    this.#limit = Math.max(1, Math.floor(edits.length / 2));
    if (edits.length > 1) return;
    // The refusal says nothing of an earlier attempt, whose reply may have been lost.
    const edit = edits[0] as Edit;
    const cause = { reason: error.code, message: error.message };
    const earlier = await feeds.ownResult(edit.id);
    await feeds.hearAcknowledgement();
    await state.database.transact(() => {
      const processed = (edit.sequence as number) <= state.identity.acknowledged;
      if (!processed) unnumber(state);
      if (earlier) applyResult(state, edit, earlier);
      else giveUp(state, edit, cause, processed ? state.unknown : state.failed);
    });
    if (earlier) this.#report(edit, earlier);
  }

  async #rebase(edit: Edit, rebase: Rebase): Promise<void> {
    const { state, feeds } = this.#parts;
    await feeds.catchUp();
    await state.database.transact(() => {
      const { version = 0, fields } = state.records.get(recordKey(edit)) ?? {};
      try {
        if (version <= edit.base) throw new Error("no view shows the newer version");
        state.outbox.set(edit.id, { ...edit, base: version, operations: checkOperations(rebase(edit, fields)) });
      } catch (error) {
        refuse(state, edit, { reason: "pull_required", message: `${error}` });
      }
    });
  }
}

function encode(edit: Edit, replica: string): string {
  const { id, sequence, collection, entity, kind, operations, atomic, resolution } = edit;
  const versions = { base_version: edit.base, depends_on: edit.dependsOn, expected_version: edit.expectedVersion };
  return stringifyJson({
    id,
    replica,
    sequence,
    collection,
    entity,
    kind,
    operations,
    atomic,
    resolution,
    ...versions,
  });
}
