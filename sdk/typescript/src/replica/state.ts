import type { JsonObject } from "../json.js";
import type { Database, Table } from "../store/database.js";
import type { Conflict } from "../wire.js";
import { Chain } from "./chain.js";
import { type Edit, type FailedWrite, type QueuedCommand, recordKey, type SettledEdit, type Write } from "./write.js";

export interface Identity {
  readonly replica: string;
  readonly space: string;
  readonly actor?: string;
  readonly epoch?: number | undefined;
  /** The highest sequence that the server is known to have processed. */
  readonly acknowledged: number;
}

/** What the feeds have said about a record. It outlives the record, to recognise old pages. */
export interface Pulled {
  /** The version of `fields`, or of the deletion. */
  readonly version: number;
  /** Absent once it is deleted or has left every feed. */
  readonly fields?: JsonObject | undefined;
  /** The fields that it had when it was deleted. */
  readonly buried?: JsonObject | undefined;
  /** Once it has left every feed, the last own edit that `version` lacks. */
  readonly after?: string | undefined;
  /** For each feed, the last version heard of: positive if it is in that feed, else negative. */
  readonly feeds: Readonly<Record<string, number>>;
}

export interface Position {
  readonly cursor: string;
  readonly through: number;
}

/** A record as this device showed it, before the server went back to an older history. */
export interface LostRecord {
  readonly collection: string;
  readonly entity: string;
  readonly fields: JsonObject;
}

/** The key in `unlisted` that stands for every record. */
export const everyRecord = "";

/** All that a replica stores, and the index of its own edits. */
export class State {
  readonly database: Database;
  /** The feeds that this app follows, each named by its query. */
  readonly feeds: readonly string[];
  readonly records: Table<Pulled>;
  readonly positions: Table<Position>;
  readonly outbox: Table<Write>;
  readonly settled: Table<SettledEdit>;
  readonly journal: Table<QueuedCommand>;
  readonly failed: Table<FailedWrite>;
  readonly unknown: Table<FailedWrite>;
  readonly lost: Table<LostRecord>;
  readonly groups: Table<Conflict>;
  /** Records whose conflicts the feed has not told in full. */
  readonly unlisted: Table<true>;
  readonly chains = new Map<string, Chain>();
  /** Records that may look different from how they were last published. */
  readonly dirty = new Set<string>();
  readonly #identity: Table<Identity>;

  constructor(database: Database, feeds: readonly string[]) {
    this.database = database;
    this.feeds = feeds;
    this.#identity = database.table("identity");
    this.records = database.table("records");
    this.positions = database.table("positions");
    // A rewritten log keeps this order, and so replays a chain's oldest edits first.
    this.settled = database.table("settled");
    this.outbox = database.table("outbox");
    this.journal = database.table("journal");
    this.failed = database.table("failed");
    this.unknown = database.table("unknown");
    this.lost = database.table("lost");
    this.groups = database.table("groups");
    this.unlisted = database.table("unlisted");
    this.records.watch = (key) => this.dirty.add(key);
    this.outbox.watch = this.settled.watch = (id: string, row?: Write, old?: Write) => this.#index(id, row ?? old);
  }

  get isNew(): boolean {
    return this.#identity.rows.size === 0;
  }

  get identity(): Identity {
    return this.#identity.get("") as Identity;
  }

  amend(change: Partial<Identity>): void {
    const old = this.identity;
    if (!old || Object.entries(change).some(([name, value]) => old[name as keyof Identity] !== value)) {
      this.#identity.set("", { ...old, ...change });
    }
  }

  /** The commit up to which every feed has been pulled. */
  get through(): number {
    return Math.min(...this.feeds.map((feed) => this.positions.get(feed)?.through ?? 0));
  }

  /** A record with the own edits laid over it. */
  fieldsOf(key: string): JsonObject | undefined {
    const pulled = this.records.get(key);
    const chain = this.chains.get(key);
    return chain ? chain.layOver(pulled?.fields, pulled?.buried) : pulled?.fields;
  }

  /** Stops showing an edit that the server took. If its record has left, the next edit must still name it. */
  retire(edit: Edit, version: number): void {
    const key = recordKey(edit);
    const pulled = this.records.get(key);
    if (pulled && !pulled.fields && version > pulled.version) this.records.set(key, { ...pulled, after: edit.id });
    this.settled.set(edit.id, undefined);
  }

  /** Forgets all that came from the server. */
  dropCopy(): void {
    for (const table of [this.records, this.positions, this.settled, this.groups, this.unlisted]) table.clear();
  }

  #index(id: string, write: Write | undefined): void {
    if (!write || write.kind === "command") return;
    const key = recordKey(write);
    const chain = this.chains.get(key) ?? new Chain();
    const edit = this.settled.get(id) ?? this.outbox.get(id);
    if (edit && edit.kind !== "command") chain.put(edit);
    else chain.remove(id);
    if (chain.first) this.chains.set(key, chain);
    else this.chains.delete(key);
    this.dirty.add(key);
  }
}
