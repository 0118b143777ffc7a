import { SynodError } from "../error.js";
import type { Store } from "./store.js";

/** A store that lasts as long as this object: a space can close it and open it again. */
export function memoryStore(): Store {
  let texts: string[] = [];
  let inUse = false;
  return {
    async open() {
      if (inUse) throw new SynodError("store_in_use", "this memory store is open already");
      inUse = true;
      return {
        async exchange(fromStart, step) {
          const added = step({ whole: fromStart, texts: fromStart ? texts : [] });
          if (added?.whole) texts = [];
          for (const text of added?.texts ?? []) texts.push(text);
        },
        async close() {
          inUse = false;
        },
      };
    },
  };
}
