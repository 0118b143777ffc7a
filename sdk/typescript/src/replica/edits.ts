import { SynodError } from "../error.js";
import { newId } from "../id.js";
import { copyJson, type Json, member, sameJson } from "../json.js";
import type { Conflict, Operation, Resolution } from "../wire.js";
import type { Shown } from "./shown.js";
import type { State } from "./state.js";
import { type Edit, recordKey } from "./write.js";

export interface WriteOptions {
  /** Fail, instead of merging, unless the record is still at the version that was pulled. */
  readonly strict?: boolean;
  /** If false, fields without a conflict are written even when another has one. */
  readonly atomic?: boolean;
}

/** A candidate's id, or a value of the app's own. An undefined value unsets the field. */
export type Choice = string | { readonly value: Json | undefined };

type Draft = Pick<Edit, "kind" | "operations"> & Partial<Edit>;
type Target = Pick<Edit, "collection" | "entity">;

/** Turns what the app does into edits in the outbox. */
export class Edits {
  readonly #state: State;
  readonly #shown: Shown;

  constructor(state: State, shown: Shown) {
    this.#state = state;
    this.#shown = shown;
  }

  /** Stores the drafts that `plan` makes, in one transaction, and returns the id of the first. */
  async #add(
    { collection, entity }: Target,
    options: WriteOptions,
    plan: (exists: boolean) => Draft[],
  ): Promise<string> {
    checkId("collection", collection);
    checkId("entity", entity);
    const state = this.#state;
    const key = recordKey({ collection, entity });
    // Taken now: a page may be stored ahead of this edit, and the user has not seen it.
    const basis = this.#shown.basis(key);
    const { epoch } = state.identity;
    const id = newId();
    await state.database.transact(() => {
      const sameHistory = epoch === undefined || epoch === state.identity.epoch;
      const base = sameHistory ? basis.base : 0;
      for (const [i, draft] of plan(state.fieldsOf(key) !== undefined).entries()) {
        const earlier = basis.dependsOn;
        const stands = earlier && sameHistory && !state.failed.get(earlier) && !state.unknown.get(earlier);
        state.outbox.set(i === 0 ? id : (draft.id as string), {
          collection,
          entity,
          base: draft.kind === "create" ? 0 : base,
          dependsOn: state.chains.get(key)?.last?.id ?? (stands ? earlier : undefined),
          expectedVersion: options.strict ? base : undefined,
          atomic: options.atomic,
          ...draft,
          ...(i === 0 ? { id } : { id: draft.id as string, after: id }),
        });
      }
    });
    return id;
  }

  async write(
    kind: Exclude<Edit["kind"], "resolve">,
    target: Target,
    fields: object,
    options: WriteOptions = {},
  ): Promise<string> {
    const operations = toOperations(fields).filter(({ op }) => op === "set" || kind !== "create");
    // A record that is not shown yet is the server's to refuse, which keeps the content in the failed list.
    if (kind === "create" && this.#shown.collection(target.collection).items.has(target.entity)) {
      throw new SynodError("entity_exists", `${target.collection}/${target.entity} exists`);
    }
    return this.#add(target, options, () => [{ kind, operations }]);
  }

  /** Creates the record, or updates those of the given fields that differ from what is shown. */
  async put(target: Target, fields: object): Promise<string> {
    const operations = toOperations(fields);
    const shown = this.#shown.collection(target.collection).items.get(target.entity)?.fields;
    const key = recordKey(target);
    return this.#add(target, {}, (exists) => {
      const state = this.#state;
      if (exists) {
        // An edit that is not shown yet may have changed a field that this one changes back.
        const differs = ({ field, value }: Operation) =>
          [shown, state.fieldsOf(key)].some((was) => !sameJson(value, member(was, field)));
        return [{ kind: "update", operations: operations.filter(differs) }];
      }
      if (state.chains.get(key)?.last?.kind === "delete" || state.records.get(key)?.buried) {
        throw new SynodError("entity_deleted", `${target.collection}/${target.entity} is deleted: restore it first`);
      }
      return [{ kind: "create", operations: operations.filter(({ op }) => op === "set") }];
    });
  }

  async resolve(group: Conflict, choice: Choice): Promise<string> {
    const chosen =
      typeof choice === "string" ? group.candidates.find(({ id }) => id === choice) : { ...choice, held: [] };
    if (!chosen) throw new SynodError("not_found", `the conflict has no candidate ${choice}`);
    const drafts: Draft[] = [
      { kind: "resolve", operations: toOperations({ [group.field]: chosen.value }), resolution: resolutionOf(group) },
    ];
    if (chosen.held?.length) drafts.push({ id: newId(), kind: "update", operations: checkOperations(chosen.held) });
    return this.#add(group, {}, () => drafts);
  }

  /** Makes a new write with the content of a failed or unknown one, based on what is shown now. */
  async retry(id: string): Promise<string> {
    const state = this.#state;
    const find = () => {
      const write = state.failed.get(id) ?? state.unknown.get(id);
      if (!write) throw new SynodError("not_found", `no failed or unknown write has the id ${id}`);
      return write;
    };
    const claim = () => {
      find();
      state.failed.set(id, undefined);
      state.unknown.set(id, undefined);
    };
    const write = find();
    if (write.kind === "command") {
      // A refusal is stored under the old key, and would be replayed.
      const key = newId();
      await state.database.transact(() => {
        claim();
        state.outbox.set(key, { id: key, kind: "command", command: write.command, intent: write.intent });
      });
      return key;
    }
    const options = { strict: write.expectedVersion !== undefined, atomic: write.atomic ?? true };
    return this.#add(write, options, () => {
      claim();
      const { kind, operations, resolution } = write;
      const group = resolution && state.groups.get(resolution.group);
      if (!group) return [{ kind: resolution ? "update" : kind, operations }];
      return [{ kind, operations, resolution: resolutionOf(group) }];
    });
  }
}

function resolutionOf({ id, revision, candidates }: Conflict): Resolution {
  return { group: id, revision, candidates: candidates.map((candidate) => candidate.id) };
}

function toOperations(fields: object): Operation[] {
  return Object.entries(fields).map(([field, value]) =>
    value === undefined ? { op: "unset", field } : { op: "set", field, value: copyJson(value) },
  );
}

export function checkOperations(operations: readonly Operation[]): Operation[] {
  return toOperations(
    Object.fromEntries(operations.map(({ op, field, value }) => [field, op === "set" ? value : undefined])),
  );
}

// The server judges the rest, but these would not make a key.
function checkId(what: string, id: string): void {
  if (typeof id !== "string" || id === "" || id.includes("\0"))
    throw new TypeError(`the ${what} must be a string, not empty and without NUL`);
}
