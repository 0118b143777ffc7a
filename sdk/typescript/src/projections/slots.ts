import { Listeners } from "../listeners.js";
import type { Slot } from "./validate.js";

/** What became of each capability of a valid batch. */
export interface ProjectionApplied {
  readonly id: string;
  readonly applied: readonly string[];
  readonly stale: readonly string[];
  /** Known to the app, but with no slot. */
  readonly unbound: readonly string[];
}

/** The slots, and the marks on those that may be behind the server. No I/O. */
export class Slots {
  readonly names: ReadonlySet<string>;
  readonly filled = new Map<string, Slot>();
  /** For each marked slot, the tick at which it was marked. */
  readonly marks = new Map<string, number>();
  readonly changed = new Listeners<readonly string[]>();
  readonly applied = new Listeners<ProjectionApplied>();
  #epoch = 0;
  #ticks = 0;

  constructor(names: ReadonlySet<string>) {
    this.names = names;
  }

  /** Orders requests and marks, which no clock could do for certain. */
  tick(): number {
    return ++this.#ticks;
  }

  mark(capabilities: Iterable<string>): void {
    const now = this.tick();
    for (const capability of capabilities) if (this.names.has(capability)) this.marks.set(capability, now);
  }

  empty(): void {
    const emptied = [...this.filled.keys()].sort();
    this.filled.clear();
    this.changed.emit(emptied);
  }

  /**
   * Applies a batch, and publishes it once. `covers` are the capabilities that it shows as of a
   * moment after `requestedAt`. Returns whether a new epoch emptied the slots.
   */
  apply(id: string, batch: readonly Slot[], epoch: number, covers: readonly string[], requestedAt: number): boolean {
    const changed = new Set<string>();
    const late = epoch !== 0 && epoch < this.#epoch;
    const renewed = this.#epoch !== 0 && epoch > this.#epoch;
    this.#epoch = Math.max(this.#epoch, epoch);
    if (renewed) {
      for (const capability of this.filled.keys()) changed.add(capability);
      this.filled.clear();
      this.mark(this.names);
    }
    const event = { id, applied: [] as string[], stale: [] as string[], unbound: [] as string[] };
    for (const slot of batch) {
      const { capability, revision } = slot;
      const isNews = !late && revision > (this.filled.get(capability)?.revision ?? -1);
      const fate = !this.names.has(capability) ? "unbound" : isNews ? "applied" : "stale";
      event[fate].push(capability);
      if (fate !== "applied") continue;
      this.filled.set(capability, slot);
      changed.add(capability);
    }
    for (const capability of late ? [] : covers) {
      if (renewed || (this.marks.get(capability) ?? 0) < requestedAt) this.marks.delete(capability);
    }
    if (changed.size > 0) this.changed.emit([...changed].sort());
    this.applied.emit(event);
    return renewed;
  }
}
