import type { Json, JsonObject } from "../json.js";
import type { Operation } from "../wire.js";
import type { Edit } from "./write.js";

interface Link {
  edit: Edit;
  previous: Link | undefined;
  next?: Link | undefined;
}

/**
 * The own edits to one record that its pulled version lacks, oldest first. Their joint effect is
 * kept up to date, so that the thousandth offline edit of a record costs no more than the first.
 */
export class Chain {
  readonly #links = new Map<string, Link>();
  #first: Link | undefined;
  #last: Link | undefined;
  readonly #fields = new Map<string, { id: string; operation: Operation }>();
  #life: Edit | undefined;
  #create: Edit | undefined;
  #stale = false;

  get first(): Edit | undefined {
    return this.#first?.edit;
  }

  get last(): Edit | undefined {
    return this.#last?.edit;
  }

  after(id: string): Edit | undefined {
    return this.#links.get(id)?.next?.edit;
  }

  put(edit: Edit): void {
    const known = this.#links.get(edit.id);
    if (known) {
      this.#stale ||= known.edit.operations !== edit.operations;
      known.edit = edit;
      return;
    }
    const link = { edit, previous: this.#last };
    if (this.#last) this.#last.next = link;
    this.#first ??= link;
    this.#last = link;
    this.#links.set(edit.id, link);
    this.#fold(edit);
  }

  remove(id: string): void {
    const link = this.#links.get(id);
    if (!link) return;
    const { previous, next, edit } = link;
    this.#links.delete(id);
    if (next) next.previous = previous;
    else this.#last = previous;
    if (previous) previous.next = next;
    else this.#first = next;
    // Only the oldest edit hides no other.
    this.#stale ||= previous !== undefined;
    if (this.#life?.id === id) this.#life = undefined;
    if (this.#create?.id === id) this.#create = undefined;
    for (const { field } of edit.operations) {
      if (this.#fields.get(field)?.id === id) this.#fields.delete(field);
    }
  }

  #fold(edit: Edit): void {
    if (edit.kind === "create") this.#create = edit;
    if (edit.kind !== "update" && edit.kind !== "resolve") this.#life = edit;
    for (const operation of edit.operations) this.#fields.set(operation.field, { id: edit.id, operation });
  }

  /** The record as the app sees it. `buried` is what a restore would bring back. */
  layOver(pulled: JsonObject | undefined, buried: JsonObject | undefined): JsonObject | undefined {
    if (this.#stale) {
      this.#fields.clear();
      this.#life = this.#create = undefined;
      for (let link = this.#first; link; link = link.next) this.#fold(link.edit);
      this.#stale = false;
    }
    const base = pulled ?? (this.#life?.kind === "restore" ? buried : undefined) ?? (this.#create && {});
    if (!base || this.#life?.kind === "delete") return undefined;
    const fields = new Map<string, Json>(Object.entries(base));
    for (const [field, { operation }] of this.#fields) {
      if (operation.op === "set") fields.set(field, operation.value ?? null);
      else fields.delete(field);
    }
    return Object.fromEntries(fields);
  }
}
