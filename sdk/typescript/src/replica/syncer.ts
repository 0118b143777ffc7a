import { type SynodError, toSynodError } from "../error.js";
import type { Projections } from "../projections/projections.js";
import { backOff, type Timing } from "../timing.js";
import { isBusy, type Transport } from "../transport.js";
import type { Feeds } from "./feeds.js";
import { reset } from "./reset.js";
import type { Sender } from "./sender.js";
import { everyRecord, type State } from "./state.js";
import type { StoredCommands } from "./stored-commands.js";

export type Status = "offline" | "syncing" | "up_to_date" | "denied";

/** How the tab that syncs is faring. Whether writes are waiting is read from the store. */
export interface Health {
  readonly status: Status;
  readonly error?: { readonly code: string; readonly message: string } | undefined;
}

interface Parts {
  readonly state: State;
  readonly transport: Transport;
  readonly feeds: Feeds;
  readonly sender: Sender;
  readonly commands: StoredCommands;
  readonly projections: Pick<Projections, "reconcile">;
  readonly timing: Timing;
  readonly closed: AbortSignal;
  readonly report: (health: Health) => Promise<void>;
  readonly afterReset: () => Promise<void>;
}

const maxResetsInARow = 3;
// How long another device's conflict may go unlisted under views.
const relistMs = 15_000;
const isDenial = ({ code }: SynodError) => code === "forbidden" || code === "wrong_actor";
const needsReset = ({ code }: SynodError) => code === "reset_required" || code === "invalid_cursor";

/** Decides when to send and to pull. A sync and the live loops take turns, so a reset runs alone. */
export class Syncer {
  readonly #parts: Parts;
  #turn: Promise<unknown> = Promise.resolve();
  #live = new AbortController();

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.closed.addEventListener("abort", () => this.#live.abort());
  }

  /** Sends the outbox and pulls every feed, once. */
  sync(): Promise<void> {
    const { sender, feeds, closed, report } = this.#parts;
    this.#live.abort();
    return this.#inTurn(async () => {
      await sender.greet();
      const failure = await sender.drain(closed).catch(toSynodError);
      // A server that takes no writes can still be read, and may stay so for long.
      if (failure && !isBusy(failure.problem)) throw failure;
      await feeds.suspectConflicts();
      await feeds.catchUp();
      if (failure) throw failure;
      await report({ status: "up_to_date" });
    });
  }

  /** Keeps the replica in step until the space closes. */
  async run(): Promise<void> {
    const { closed, timing } = this.#parts;
    for (let failures = 0; !closed.aborted; ) {
      const live = new AbortController();
      this.#live = live;
      try {
        await this.#inTurn(() => this.#follow(live.signal, () => (failures = 0)));
      } catch (error) {
        await backOff(timing, failures++, toSynodError(error), live.signal);
      }
    }
  }

  /** Resolves when no sync is running. */
  async idle(): Promise<void> {
    await this.#turn;
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#turn.then(() => this.#recovering(work));
    this.#turn = done.catch(() => {});
    return done;
  }

  async #recovering(work: () => Promise<void>): Promise<void> {
    const { state, transport, feeds, report, afterReset } = this.#parts;
    let demand: SynodError | undefined;
    for (let resets = 0; ; resets++) {
      try {
        if (demand) {
          await reset(state, transport, feeds, demand.problem?.reason);
          await afterReset();
        }
        return await work();
      } catch (cause) {
        const error = toSynodError(cause);
        if (!needsReset(error) || resets === maxResetsInARow) {
          if (error.code === "forbidden") await state.database.transact(() => state.dropCopy());
          report({
            status: isDenial(error) ? "denied" : "offline",
            error: { code: error.code, message: error.message },
          });
          throw error;
        }
        demand = error;
      }
    }
  }

  /**
   * Runs the sender and each feed side by side. Each rides out its own failures, so that a server
   * that takes no writes is still read. A reset or a denial ends them all.
   */
  async #follow(stop: AbortSignal, healthy: () => void): Promise<void> {
    const { state, feeds, timing, report } = this.#parts;
    if (stop.aborted) return;
    const ended = new AbortController();
    const end = () => ended.abort();
    stop.addEventListener("abort", end);
    let fatal: SynodError | undefined;
    const loops: (Health | undefined)[] = [];
    const keep = async (index: number, loop: (progress: (upToDate: boolean) => void) => Promise<unknown>) => {
      let failures = 0;
      const set = (health: Health) => {
        loops[index] = health;
        const worst = (status: Status) => loops.find((each) => each?.status === status);
        const heardAll = state.feeds.every((_, i) => loops[i + 1]);
        if (!ended.signal.aborted && (heardAll || health.error)) report(worst("offline") ?? worst("syncing") ?? health);
        if (heardAll) healthy();
      };
      while (!ended.signal.aborted) {
        try {
          await loop((upToDate) => {
            failures = 0;
            set({ status: upToDate ? "up_to_date" : "syncing" });
          });
        } catch (cause) {
          const error = toSynodError(cause);
          if (needsReset(error) || isDenial(error)) {
            fatal ??= error;
            return end();
          }
          set({ status: "offline", error: { code: error.code, message: error.message } });
          await backOff(timing, failures++, error, ended.signal);
        }
      }
    };
    const relisting = setInterval(() => feeds.suspectConflicts().catch(() => {}), relistMs);
    await Promise.all([
      keep(0, (progress) => this.#send(ended.signal, progress)),
      ...state.feeds.map((feed, i) => keep(i + 1, (progress) => feeds.follow(feed, ended.signal, progress))),
    ]);
    clearInterval(relisting);
    stop.removeEventListener("abort", end);
    if (fatal) throw fatal;
  }

  async #send(stop: AbortSignal, progress: (upToDate: boolean) => void): Promise<void> {
    const { state, sender, feeds, commands, projections } = this.#parts;
    await sender.drain(stop);
    const viewsOnly = !state.feeds.includes("");
    if (viewsOnly) await feeds.listConflicts();
    // A slot that stays marked must not hold up the writes.
    projections.reconcile().catch(() => {});
    progress(true);
    await new Promise<void>((resolve) => {
      const check = () => {
        const mustList = viewsOnly && state.unlisted.get(everyRecord);
        if (!stop.aborted && !mustList && state.outbox.rows.size === 0 && commands.abandoned.length === 0) return;
        unsubscribe();
        stop.removeEventListener("abort", check);
        resolve();
      };
      const unsubscribe = state.database.committed.add(check);
      stop.addEventListener("abort", check);
      check();
    });
  }
}
