import { type JsonObject, sameJson } from "../json.js";
import { Listeners } from "../listeners.js";
import type { State } from "./state.js";
import { splitKey } from "./write.js";

/** A record as the app sees it. It stays the same object until its fields change. */
export interface Item<Fields = JsonObject> {
  readonly entity: string;
  readonly fields: Readonly<Fields>;
}

export type Change<Fields = JsonObject> =
  ({ readonly kind: "record" } & Item<Fields>) | { readonly kind: "deleted" | "left"; readonly entity: string };

/** One collection's records, as of the last durable transaction. */
export class ShownCollection {
  readonly items = new Map<string, Item>();
  readonly listeners = new Listeners<readonly Change[]>();
  sorted: readonly Item[] | undefined;

  list(): readonly Item[] {
    this.sorted ??= [...this.items.values()].sort((a, b) => (a.entity < b.entity ? -1 : 1));
    return this.sorted;
  }
}

/** What an edit made now is based on. */
export interface Basis {
  readonly base: number;
  readonly dependsOn?: string | undefined;
}

/** The app's side of the replica. It moves only when a transaction is durable. */
export class Shown {
  readonly #state: State;
  readonly #collections = new Map<string, ShownCollection>();
  readonly #bases = new Map<string, Basis>();

  constructor(state: State) {
    this.#state = state;
  }

  collection(name: string): ShownCollection {
    const collection = this.#collections.get(name) ?? new ShownCollection();
    this.#collections.set(name, collection);
    return collection;
  }

  basis(key: string): Basis {
    return this.#bases.get(key) ?? { base: 0 };
  }

  /** Brings every collection up to date, and only then tells subscribers. */
  publish(): void {
    const state = this.#state;
    const news = new Map<ShownCollection, Change[]>();
    for (const key of state.dirty) {
      const { collection: name, entity } = splitKey(key);
      const collection = this.collection(name);
      const pulled = state.records.get(key);
      const last = state.chains.get(key)?.last;
      if (pulled || last) this.#bases.set(key, { base: pulled?.version ?? 0, dependsOn: last?.id ?? pulled?.after });
      else this.#bases.delete(key);

      const fields = state.fieldsOf(key);
      if (sameJson(fields, collection.items.get(entity)?.fields)) continue;
      if (fields) collection.items.set(entity, { entity, fields });
      else collection.items.delete(entity);
      collection.sorted = undefined;
      const gone = last?.kind === "delete" || pulled?.buried ? "deleted" : "left";
      const changes = news.get(collection) ?? [];
      changes.push(fields ? { kind: "record", entity, fields } : { kind: gone, entity });
      news.set(collection, changes);
    }
    state.dirty.clear();
    for (const [collection, changes] of news) collection.listeners.emit(changes);
  }
}
