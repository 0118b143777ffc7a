import { type IDBPDatabase, openDB } from "idb";
import { SynodError } from "../error.js";
import { type Entries, formatVersion, type Log, type Store } from "./store.js";

/** A store in the browser's IndexedDB database of this name. Tabs that open it share it. */
export function indexedDbStore(name: string): Store {
  return {
    async open() {
      if (!globalThis.indexedDB || !globalThis.navigator?.locks) {
        throw new SynodError("store_failed", "indexedDbStore needs a browser, on an https or localhost page");
      }
      try {
        const database: IDBPDatabase = await openDB(name, formatVersion, {
          upgrade: (created) => void created.createObjectStore("log", { keyPath: "position" }),
          // A newer app in another tab must be able to upgrade or delete it.
          blocking: () => database.close(),
        });
        return new IndexedDbLog(database, `synod:${name}`);
      } catch (cause) {
        throw (cause as Error).name === "VersionError"
          ? new SynodError("store_too_new", `a newer client wrote the database "${name}"`)
          : new SynodError("store_failed", `cannot open the database "${name}": ${cause}`, { cause });
      }
    },
  };
}

/** One row for each entry, not for each record: a row costs IndexedDB far more than its bytes do. */
class IndexedDbLog implements Log {
  readonly sharedAs: string;
  readonly #database: IDBPDatabase;
  #seen = 0;

  constructor(database: IDBPDatabase, sharedAs: string) {
    this.#database = database;
    this.sharedAs = sharedAs;
  }

  async exchange(fromStart: boolean, step: (unseen: Entries) => Entries | undefined): Promise<void> {
    const { store, done } = this.#database.transaction("log", "readwrite", { durability: "strict" });
    const write = async () => {
      let position = fromStart ? 0 : this.#seen;
      const rows: { position: number; text: string }[] = await store.getAll(IDBKeyRange.lowerBound(position, true));
      const whole = fromStart || (rows[0]?.position ?? 0) > position + 1;
      position = rows.at(-1)?.position ?? position;
      const added = step({ whole, texts: rows.map((row) => row.text) });
      const requests: Promise<unknown>[] = [];
      if (added?.whole) {
        requests.push(store.clear());
        // The gap tells other tabs that the log begins anew.
        position++;
      }
      for (const text of added?.texts ?? []) requests.push(store.add({ position: ++position, text }));
      await Promise.all(requests);
      return position;
    };
    [this.#seen] = await Promise.all([write(), done]);
  }

  async close(): Promise<void> {
    this.#database.close();
  }
}
