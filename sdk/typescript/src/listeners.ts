/** Ends a subscription. */
export type Unsubscribe = () => void;

/** Callbacks of the app. One that throws disturbs neither the others nor the sync. */
export class Listeners<T> {
  readonly #entries = new Set<{ listener: (value: T) => void }>();

  add(listener: (value: T) => void): Unsubscribe {
    const entry = { listener };
    this.#entries.add(entry);
    return () => void this.#entries.delete(entry);
  }

  emit(value: T): void {
    for (const entry of [...this.#entries]) {
      try {
        if (this.#entries.has(entry)) entry.listener(value);
      } catch (error) {
        (globalThis.reportError ?? console.error)(error);
      }
    }
  }
}
