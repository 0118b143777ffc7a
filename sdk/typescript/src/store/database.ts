import { SynodError } from "../error.js";
import { parseJson, stringifyJson } from "../json.js";
import { Listeners } from "../listeners.js";
import type { Entries, Log } from "./store.js";

// JSON text never holds a raw tab.
const rowSeparator = "\t";
const rowsPerEntry = 1000;
const toleratedGarbageChars = 1 << 20;

/** Rows in the order of their first insertion. They may be changed only inside a transaction. */
export class Table<Row> {
  readonly #rows = new Map<string, Row>();
  readonly #touch: (key: string) => void;
  /** Keeps an index current, whichever tab made the change. */
  watch: ((key: string, row: Row | undefined, old: Row | undefined) => void) | undefined;

  constructor(touch: (key: string) => void) {
    this.#touch = touch;
  }

  get rows(): ReadonlyMap<string, Row> {
    return this.#rows;
  }

  get(key: string): Row | undefined {
    return this.#rows.get(key);
  }

  set(key: string, row: Row | undefined): void {
    const old = this.#rows.get(key);
    if (row === old) return;
    if (row === undefined) this.#rows.delete(key);
    else this.#rows.set(key, row);
    this.#touch(key);
    this.watch?.(key, row, old);
  }

  clear(): void {
    for (const key of this.#rows.keys()) this.set(key, undefined);
  }
}

interface Shelf {
  readonly table: Table<unknown>;
  /** The length of each row in the log. */
  readonly chars: Map<string, number>;
  readonly touched: Set<string>;
}

interface Waiting {
  readonly run: () => unknown;
  readonly resolve: (value: never) => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Tables in memory, made durable by a log of changed rows. A transaction costs what it changes.
 * The log is rewritten once most of it is garbage, which adds a constant share to each change.
 */
export class Database {
  /** Told when the tables equal the log again, and whether this handle added to it. */
  readonly committed = new Listeners<boolean>();
  readonly #log: Log;
  readonly #shelves = new Map<string, Shelf>();
  #waiting: Waiting[] = [];
  #draining: Promise<void> | undefined;
  #mustReload = true;
  #closed = false;
  #liveChars = 0;
  #loggedChars = 0;

  constructor(log: Log) {
    this.#log = log;
  }

  table<Row>(name: string): Table<Row> {
    return this.#shelf(name).table as Table<Row>;
  }

  #shelf(name: string): Shelf {
    let shelf = this.#shelves.get(name);
    if (!shelf) {
      const touched = new Set<string>();
      shelf = { table: new Table((key) => touched.add(key)), chars: new Map(), touched };
      this.#shelves.set(name, shelf);
    }
    return shelf;
  }

  /**
   * Runs `change` on the newest state, and resolves once its changes are durable. Transactions
   * that wait together share one disk sync. `change` may throw only before it changes a row.
   */
  transact<T>(change: () => T): Promise<T> {
    if (this.#closed) return Promise.reject(new SynodError("closed", "the space is closed"));
    return new Promise<T>((resolve, reject) => {
      this.#waiting.push({ run: change, resolve, reject });
      this.#draining ??= Promise.resolve().then(() => this.#drain());
    });
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      const group = this.#waiting;
      this.#waiting = [];
      try {
        await this.#commit(group);
      } catch (cause) {
        // Memory is ahead of the log now. If this reload fails too, the next transaction makes it.
        this.#mustReload = true;
        await this.#commit([]).catch(() => {});
        const error = cause instanceof SynodError ? cause : new SynodError("store_failed", `${cause}`, { cause });
        for (const { reject } of group) reject(error);
      }
    }
    this.#draining = undefined;
  }

  async #commit(group: readonly Waiting[]): Promise<void> {
    const answers: (() => void)[] = [];
    let added: Entries | undefined;
    await this.#log.exchange(this.#mustReload, (unseen) => {
      this.#replay(unseen);
      for (const { run, resolve, reject } of group) {
        try {
          const value = run();
          answers.push(() => resolve(value as never));
        } catch (error) {
          answers.push(() => reject(error));
        }
      }
      added = this.#encodeChanges();
      return added;
    });
    this.#mustReload = false;
    this.committed.emit(added !== undefined);
    for (const answer of answers) answer();
  }

  #replay({ whole, texts }: Entries): void {
    if (whole) {
      this.#liveChars = this.#loggedChars = 0;
      for (const { table, chars } of this.#shelves.values()) {
        table.clear();
        chars.clear();
      }
    }
    for (const text of texts) {
      for (const line of text ? text.split(rowSeparator) : []) {
        const [name, key, row] = parseJson<[string, string, unknown]>(line);
        const shelf = this.#shelf(name);
        shelf.table.set(key, row);
        this.#account(shelf, key, line);
      }
    }
    for (const { touched } of this.#shelves.values()) touched.clear();
  }

  #encodeChanges(): Entries | undefined {
    const lines: string[] = [];
    for (const [name, shelf] of this.#shelves) {
      for (const key of shelf.touched) {
        const row = shelf.table.get(key);
        const line = stringifyJson(row === undefined ? [name, key] : [name, key, row]);
        this.#account(shelf, key, line);
        lines.push(line);
      }
      shelf.touched.clear();
    }
    if (lines.length === 0) return undefined;
    if (this.#loggedChars > 3 * this.#liveChars + toleratedGarbageChars) return this.#encodeAll();
    return { whole: false, texts: [lines.join(rowSeparator)] };
  }

  #account({ table, chars }: Shelf, key: string, line: string): void {
    this.#loggedChars += line.length;
    this.#liveChars -= chars.get(key) ?? 0;
    if (table.rows.has(key)) {
      chars.set(key, line.length);
      this.#liveChars += line.length;
    } else {
      chars.delete(key);
    }
  }

  #encodeAll(): Entries {
    const entries: string[][] = [[]];
    for (const [name, { table }] of this.#shelves) {
      for (const [key, row] of table.rows) {
        if (entries.at(-1)?.push(stringifyJson([name, key, row])) === rowsPerEntry) entries.push([]);
      }
    }
    this.#loggedChars = this.#liveChars;
    return { whole: true, texts: entries.map((lines) => lines.join(rowSeparator)) };
  }

  /** Finishes the transactions that have begun, and refuses later ones. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#draining;
    await this.#log.close();
  }
}
