import { assemble, type Parts } from "./assemble.js";
import { SynodError } from "./error.js";
import { type CallOptions, type Catalog, type Game, gameOn } from "./game/game.js";
import { newId } from "./id.js";
import { copyJson, type Json, type JsonObject } from "./json.js";
import type { Unsubscribe } from "./listeners.js";
import type { SpaceOptions } from "./options.js";
import type { Outcome } from "./projections/commands.js";
import type { Projections } from "./projections/projections.js";
import type { Choice, WriteOptions } from "./replica/edits.js";
import type { ConflictReport } from "./replica/sender.js";
import type { Change, Item } from "./replica/shown.js";
import type { LostRecord } from "./replica/state.js";
import type { Health, Status } from "./replica/syncer.js";
import { type FailedWrite, recordKey, type Write } from "./replica/write.js";
import type { Conflict } from "./wire.js";

/** The app's record types, by collection. */
export type Schema<S> = { [Collection in keyof S]: object };
export type AnySchema = Record<string, JsonObject>;
export type CollectionOf<S> = keyof S & string;

/** Fields to set. An optional one is unset by `undefined`. */
export type Patch<Fields> = { [Name in keyof Fields]?: Fields[Name] };

/** Opens a space on this device. It works at once, with or without a network. */
export async function open<S extends Schema<S> = AnySchema>(options: SpaceOptions): Promise<Space<S>> {
  return new Space(await assemble(options));
}

/**
 * One space, as one actor sees it. Reads come from the device. A write resolves with its id once
 * it is stored and shown, and reaches the server when it can.
 */
export class Space<S extends Schema<S> = AnySchema> {
  readonly projections: Projections;
  readonly game: Game;
  readonly #parts: Parts;
  #closing: Promise<void> | undefined;

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts;
    this.projections = parts.projections;
    this.game = gameOn(
      (command, intent, options) => this.call(command, intent, options),
      (command, intent, options) => parts.stored.callJournaled(command, copyJson(intent), options?.key),
      async () => (await parts.transport.send<Catalog>({ path: "/v1/catalog" })).body,
    );
  }

  get<C extends CollectionOf<S>>(collection: C, entity: string): Readonly<S[C]> | undefined {
    return this.#parts.shown.collection(collection).items.get(entity)?.fields as S[C] | undefined;
  }

  /** The records of a collection, in the order of their ids. */
  list<C extends CollectionOf<S>>(collection: C): readonly Item<S[C]>[] {
    return this.#parts.shown.collection(collection).list() as readonly Item<S[C]>[];
  }

  /** Calls `listener` now with the records that there are, and then with each batch of changes. */
  subscribe<C extends CollectionOf<S>>(
    collection: C,
    listener: (changes: readonly Change<S[C]>[]) => void,
  ): Unsubscribe {
    listener(this.list(collection).map((item) => ({ kind: "record", ...item })));
    return this.#parts.shown.collection(collection).listeners.add(listener as (changes: readonly Change[]) => void);
  }

  create<C extends CollectionOf<S>>(collection: C, entity: string, fields: S[C]): Promise<string> {
    return this.#parts.edits.write("create", { collection, entity }, fields);
  }

  update<C extends CollectionOf<S>>(
    collection: C,
    entity: string,
    fields: Patch<S[C]>,
    options?: WriteOptions,
  ): Promise<string> {
    return this.#parts.edits.write("update", { collection, entity }, fields, options);
  }

  /** Creates the record if none is shown, and otherwise updates the fields that differ. */
  put<C extends CollectionOf<S>>(collection: C, entity: string, fields: S[C]): Promise<string> {
    return this.#parts.edits.put({ collection, entity }, fields);
  }

  delete(collection: CollectionOf<S>, entity: string, options?: WriteOptions): Promise<string> {
    return this.#parts.edits.write("delete", { collection, entity }, {}, options);
  }

  restore(collection: CollectionOf<S>, entity: string): Promise<string> {
    return this.#parts.edits.write("restore", { collection, entity }, {});
  }

  conflicts(): readonly Conflict[] {
    return this.#parts.overview.conflicts();
  }

  /** Closes a conflict. Choosing a candidate also applies the edits that were held back with it. */
  async resolve(conflict: Conflict | string, choice: Choice): Promise<string> {
    const group = typeof conflict === "string" ? this.#parts.state.groups.get(conflict) : conflict;
    if (!group) throw new SynodError("not_found", `no open conflict has the id ${conflict}`);
    return this.#parts.edits.resolve(group, choice);
  }

  /** Runs a command now. Its reply is in the slots when this resolves. */
  async call<Result = Json>(command: string, intent: object = {}, options?: CallOptions): Promise<Outcome<Result>> {
    return this.#parts.commands.call(command, copyJson(intent), options?.key);
  }

  /** Stores a command, to be sent in order with the writes. Resolves with its key. */
  async queue(command: string, intent: object = {}): Promise<string> {
    const { state, commands } = this.#parts;
    commands.declared(command);
    const write = { id: newId(), kind: "command", command, intent: copyJson<JsonObject>(intent) } as const;
    await state.database.transact(() => state.outbox.set(write.id, write));
    return write.id;
  }

  status(): Status {
    return this.#parts.overview.status;
  }

  /** Why the status is `offline` or `denied`. */
  error(): Health["error"] {
    return this.#parts.overview.error;
  }

  pending(): readonly Write[] {
    return this.#parts.overview.list("outbox");
  }

  /** The length of `pending()`, without building it. */
  pendingCount(): number {
    return this.#parts.state.outbox.rows.size;
  }

  failed(): readonly FailedWrite[] {
    return this.#parts.overview.list("failed");
  }

  /** Writes that may or may not have been applied. */
  unknown(): readonly FailedWrite[] {
    return this.#parts.overview.list("unknown");
  }

  /** Records that this device had, and that a restored server does not. */
  lost(): readonly LostRecord[] {
    return this.#parts.overview.list("lost");
  }

  /** Queues a failed or unknown write again, as a new one. */
  retry(write: FailedWrite): Promise<string> {
    return this.#parts.edits.retry(write.id);
  }

  discard(entry: FailedWrite | LostRecord): Promise<void> {
    const { database, failed, unknown, lost } = this.#parts.state;
    return database.transact(() => {
      if ("id" in entry) for (const list of [failed, unknown]) list.set(entry.id, undefined);
      else lost.set(recordKey(entry), undefined);
    });
  }

  /** `change`: the status, a record or a list may have changed. `conflict`: an own edit met a newer value. */
  on(event: "change", listener: () => void): Unsubscribe;
  on(event: "conflict", listener: (report: ConflictReport) => void): Unsubscribe;
  on(event: "change" | "conflict", listener: (report: ConflictReport) => void): Unsubscribe {
    const { changed, conflictMet } = this.#parts.overview;
    return event === "change" ? changed.add(listener as () => void) : conflictMet.add(listener);
  }

  /** Sends the outbox and pulls until up to date. It rejects if either fails, and loses nothing. */
  sync(): Promise<void> {
    return this.#parts.tabs.sync();
  }

  /** Stops syncing. Writes that are still pending go out when the store is next opened. */
  close(): Promise<void> {
    this.#closing ??= this.#parts.close();
    return this.#closing;
  }
}
