import { toSynodError } from "../error.js";
import { newId } from "../id.js";
import type { JsonObject } from "../json.js";
import { type Commands, checkKey, type Outcome } from "../projections/commands.js";
import type { Table } from "../store/database.js";
import type { Timing } from "../timing.js";
import { giveUp } from "./answers.js";
import type { Feeds } from "./feeds.js";
import type { State } from "./state.js";
import type { QueuedCommand, Write } from "./write.js";

/** Commands whose keys outlive the process: those queued in the outbox, and those in the journal. */
export class StoredCommands {
  readonly #state: State;
  readonly #commands: Commands;
  readonly #feeds: Feeds;
  readonly #timing: Timing;
  readonly #calling = new Set<string>();

  constructor(state: State, commands: Commands, feeds: Feeds, timing: Timing) {
    this.#state = state;
    this.#commands = commands;
    this.#feeds = feeds;
    this.#timing = timing;
  }

  /** Journal entries that no call in this tab is waiting for. */
  get abandoned(): QueuedCommand[] {
    return [...this.#state.journal.rows.values()].filter(({ id }) => !this.#calling.has(id));
  }

  /** Calls a command at once, and keeps its request until the outcome is known. */
  async callJournaled<Result>(command: string, intent: JsonObject, id = newId()): Promise<Outcome<Result>> {
    checkKey(id);
    const { database, journal } = this.#state;
    const resumed = journal.get(id);
    const entry = resumed ?? { id, kind: "command", command, intent, sentAt: this.#timing.now() };
    this.#calling.add(id);
    let open = true;
    try {
      await database.transact(() => journal.set(id, entry));
      const outcome = await this.#commands.call<Result>(command, intent, id);
      open = outcome.kind === "unknown" ? outcome.canResume : outcome.kind === "failed" && resumed !== undefined;
      return outcome;
    } finally {
      // If the store has closed, the entry stays, and its resend is a replay.
      if (!open) await database.transact(() => journal.set(id, undefined)).catch(() => {});
      this.#calling.delete(id);
      // Wakes the sender, whose job it is now.
      if (open) await database.transact(() => journal.set(id, journal.get(id) && { ...entry })).catch(() => {});
    }
  }

  async resendJournal(): Promise<void> {
    for (const entry of this.abandoned) await this.send(entry, this.#state.journal as Table<Write>);
  }

  /** Makes one attempt. If it throws, the command is still stored. */
  async send(stored: QueuedCommand, table: Table<Write>): Promise<void> {
    const state = this.#state;
    const { id, command, intent, sentAt } = stored;
    const end = (reason: string, list: State["failed"], message?: string) =>
      state.database.transact(() => giveUp(state, stored, { reason, message }, list));
    const doubt = (reason: string) => {
      this.#commands.doubt(command);
      return end(reason, state.unknown);
    };
    const policy = this.#commands.policy(command);
    if (!policy) return end("undeclared_command", sentAt === undefined ? state.failed : state.unknown);
    if (sentAt === undefined)
      await state.database.transact(() => table.set(id, { ...stored, sentAt: this.#timing.now() }));
    else if (policy.idempotent === false) return doubt("unknown_outcome");
    else if (this.#timing.now() - sentAt > this.#timing.keyLifetimeMs) return doubt("key_expired");

    try {
      await this.#commands.sendStored(command, intent, id, state.identity.epoch);
    } catch (cause) {
      const error = toSynodError(cause);
      if (error.code === "receipt_pruned") return doubt(error.code);
      if (error.retry === "may_have_run" && policy.idempotent === false) await doubt("unknown_outcome");
      if (error.retry === "may_have_run" || error.code === "closed") throw error;
      await state.database.transact(() => table.set(id, stored));
      if (error.retry || !error.problem || error.code === "reset_required") throw error;
      // The command's own rule and the space's give the same 403. This request fails only by the space's.
      if (error.code === "forbidden") await this.#feeds.acknowledgement();
      // None of these refusals says what became of an earlier attempt.
      if (sentAt !== undefined && /^(forbidden|internal|too_large)$/.test(error.code)) return doubt(error.code);
      return end(error.code, state.failed, error.message);
    }
    await state.database.transact(() => table.set(id, undefined));
  }
}
