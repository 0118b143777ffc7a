import { toSynodError } from "../error.js";
import type { GameSnapshots } from "../game/snapshots.js";
import { newId } from "../id.js";
import type { JsonObject } from "../json.js";
import type { Unsubscribe } from "../listeners.js";
import { backOff, type Timing } from "../timing.js";
import type { Request, Transport } from "../transport.js";
import { type ProjectionApplied, Slots } from "./slots.js";
import { type Envelope, type Rules, type Slot, validate } from "./validate.js";

export type SnapshotOf<Name extends string> = Name extends keyof GameSnapshots ? GameSnapshots[Name] : JsonObject;

/** The state that only commands change, as the server last sent it. */
export class Projections {
  /** @internal */
  readonly slots: Slots;
  /** @internal */
  readonly rules: Rules;
  readonly #transport: Transport;
  readonly #timing: Timing;
  readonly #closed: AbortSignal;
  readonly #hints = new Map<string, number>();
  #commandsInFlight = 0;
  #reconciling: Promise<void> | undefined;

  /** @internal */
  constructor(transport: Transport, rules: Rules, timing: Timing, closed: AbortSignal) {
    this.slots = new Slots(rules.slots);
    this.rules = rules;
    this.#transport = transport;
    this.#timing = timing;
    this.#closed = closed;
  }

  /** A slot stays the same object until a newer revision replaces it. */
  get<Name extends string>(capability: Name): Slot<SnapshotOf<Name>> | undefined {
    return this.slots.filled.get(capability) as Slot<SnapshotOf<Name>> | undefined;
  }

  /** The slots that may be behind the server, until `reconcile` has brought them up. */
  marked(): string[] {
    return [...this.slots.marks.keys()].sort();
  }

  /** Calls `listener` once for each batch that changes a slot, after all of it is applied. */
  subscribe(listener: (capabilities: readonly string[]) => void): Unsubscribe {
    return this.slots.changed.add(listener);
  }

  on(_event: "projectionApplied", listener: (event: ProjectionApplied) => void): Unsubscribe {
    return this.slots.applied.add(listener);
  }

  /** A player sync: fetches the stored state of these slots, or of all, in one request. */
  async sync(capabilities: Iterable<string> = this.slots.names): Promise<void> {
    const wanted = [...capabilities].sort();
    if (wanted.length === 0) return;
    const requestedAt = this.slots.tick();
    const { body, text, epoch } = await this.#fetch<Envelope>({
      path: "commands/player/sync",
      body: JSON.stringify({ capabilities: wanted }),
    });
    const batch = validate(body, text, "sync", [], this.rules);
    const answered = body.projections?.map(({ capability }) => capability as string) ?? [];
    const covers = wanted.length === this.slots.names.size ? wanted : answered;
    if (this.slots.apply(`player-sync-${newId()}`, batch, epoch, covers, requestedAt)) await this.sync(this.marked());
  }

  /** Reads one capability. Unlike a sync, it gives a new player's starting state, at revision 0. */
  async read(capability: string): Promise<void> {
    const requestedAt = this.slots.tick();
    const { body, text, epoch } = await this.#fetch<JsonObject>({
      path: `projections/${encodeURIComponent(capability)}`,
    });
    const batch = validate(
      { schema: 1, projections: [body] },
      `{"projections":[${text}]}`,
      "read",
      [capability],
      this.rules,
    );
    if (this.slots.apply(`read-${newId()}`, batch, epoch, [capability], requestedAt)) await this.sync(this.marked());
  }

  /** Fills every slot: a sync, then a read of each that it left empty. */
  async load(): Promise<void> {
    await this.sync();
    await Promise.all([...this.slots.names].filter((name) => !this.get(name)).map((name) => this.read(name)));
  }

  /** Syncs the marked slots. Callers share the request that is under way. */
  reconcile(): Promise<void> {
    this.#reconciling ??= this.sync(this.marked()).finally(() => {
      this.#reconciling = undefined;
    });
    return this.#reconciling;
  }

  /** @internal */
  get headers(): Record<string, string> {
    return { "Synod-Capabilities": [...this.rules.known].sort().join(",") };
  }

  /** @internal Takes the feed's word of new revisions. */
  async hear(hints: Iterable<readonly [string, number]>): Promise<void> {
    for (const [capability, revision] of hints) {
      if (this.slots.names.has(capability))
        this.#hints.set(capability, Math.max(revision, this.#hints.get(capability) ?? 0));
    }
    if (this.#commandsInFlight > 0) return;
    const behind = [...this.#hints]
      .filter(([name, revision]) => revision > (this.get(name)?.revision ?? 0))
      .map(([name]) => name);
    this.#hints.clear();
    await this.refresh(behind);
  }

  /** @internal Drops what the actor may no longer see. The next `hear` fetches it again. */
  forget(): void {
    if (this.slots.filled.size === 0) return;
    for (const name of this.slots.names) this.#hints.set(name, Infinity);
    this.slots.empty();
  }

  /** @internal If the sync fails, the marks remain for the next reconciliation. */
  async refresh(capabilities: readonly string[]): Promise<void> {
    this.slots.mark(capabilities);
    await this.sync(capabilities).catch(() => {});
  }

  /** @internal The feed may announce an own command before its reply comes, so hints wait for that. */
  async whileCalling<T>(command: () => Promise<T>): Promise<T> {
    this.#commandsInFlight++;
    try {
      return await command();
    } finally {
      this.#commandsInFlight--;
      await this.hear([]);
    }
  }

  async #fetch<Body>(request: Request) {
    for (let failures = 0; ; failures++) {
      try {
        return await this.#transport.send<Body>({ ...request, headers: this.headers });
      } catch (cause) {
        const error = toSynodError(cause);
        if (!error.retry || failures + 1 >= this.#timing.attempts) throw error;
        await backOff(this.#timing, failures, error, this.#closed);
      }
    }
  }
}
