import { sameJson } from "../json.js";
import { Listeners } from "../listeners.js";
import type { Conflict } from "../wire.js";
import type { ConflictReport } from "./sender.js";
import type { State } from "./state.js";
import type { Health, Status } from "./syncer.js";
import { recordKey } from "./write.js";

type ListName = "outbox" | "failed" | "unknown" | "lost";

/** The status and the lists around the records. A list is built when it is asked for, and kept while it is the same. */
export class Overview {
  readonly changed = new Listeners<void>();
  readonly conflictMet = new Listeners<ConflictReport>();
  readonly #state: State;
  readonly #lists = new Map<string, readonly unknown[]>();
  readonly #current = new Set<string>();
  #health: Health = { status: "offline" };

  constructor(state: State) {
    this.#state = state;
  }

  get status(): Status {
    const { status } = this.#health;
    const { outbox, settled } = this.#state;
    return status === "up_to_date" && outbox.rows.size + settled.rows.size > 0 ? "syncing" : status;
  }

  get error(): Health["error"] {
    return this.#health.error;
  }

  setHealth(health: Health): void {
    if (sameJson(health, this.#health)) return;
    this.#health = health;
    this.changed.emit();
  }

  forget(): void {
    this.#current.clear();
  }

  list<Row>(name: ListName): readonly Row[] {
    return this.#cached(name, () => [...this.#state[name].rows.values()] as Row[]);
  }

  /** The open groups of shown records, but for those that a resolve in the outbox will close. */
  conflicts(): readonly Conflict[] {
    const state = this.#state;
    const isResolving = (group: Conflict) => {
      const chain = state.chains.get(recordKey(group));
      for (let edit = chain?.first; edit; edit = chain?.after(edit.id))
        if (edit.resolution?.group === group.id) return true;
      return false;
    };
    return this.#cached("conflicts", () =>
      [...state.groups.rows.values()].filter((group) => state.fieldsOf(recordKey(group)) && !isResolving(group)),
    );
  }

  #cached<Row>(name: string, build: () => readonly Row[]): readonly Row[] {
    if (!this.#current.has(name)) {
      const [old, rows] = [this.#lists.get(name), build()];
      if (old?.length !== rows.length || rows.some((row, i) => row !== old[i])) this.#lists.set(name, rows);
      this.#current.add(name);
    }
    return this.#lists.get(name) as readonly Row[];
  }
}
