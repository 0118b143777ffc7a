// The API's JSON, under its own names. Members that the client has no use for are left out.
import type { Json, JsonObject } from "./json.js";

export const maxBodyBytes = 4 << 20;
export const maxPushMutations = 1000;

export type MutationKind = "create" | "update" | "delete" | "restore" | "resolve";

export interface Operation {
  readonly op: "set" | "unset";
  readonly field: string;
  readonly value?: Json;
}

export interface Resolution {
  readonly group: string;
  readonly revision: number;
  readonly candidates: readonly string[];
}

export interface Violation {
  readonly path: string;
  readonly message: string;
}

/** The value that an edit met. `current` is absent if the field is unset. */
export interface FieldConflict {
  readonly field: string;
  readonly group?: string;
  readonly current?: Json;
  readonly current_version: number;
}

export interface Result {
  readonly id: string;
  readonly status: string;
  readonly commit?: number;
  readonly acknowledged?: number;
  readonly version?: number;
  readonly reason?: string;
  readonly message?: string;
  readonly decisions?: Readonly<Record<string, string>>;
  readonly conflicts?: readonly FieldConflict[];
  readonly violations?: readonly Violation[];
}

export interface Receipt {
  readonly mutation: { readonly replica?: string };
  readonly result: Result;
}

export interface WireRecord {
  readonly collection: string;
  readonly entity: string;
  readonly version: number;
  readonly fields?: JsonObject;
}

/** The value that one writer gave, or wanted to give, a field. */
export interface Candidate {
  readonly id: string;
  readonly value?: Json;
  readonly unset?: boolean;
  readonly resolved?: boolean;
  readonly actor: string;
  readonly replica?: string;
  readonly mutation_id: string;
  /** The writer's other edits, which were held back with this one. */
  readonly held?: readonly Operation[];
}

/** The competing values of one field. */
export interface Conflict {
  readonly id: string;
  readonly collection: string;
  readonly entity: string;
  readonly field: string;
  readonly revision: number;
  readonly open?: boolean;
  readonly candidates: readonly Candidate[];
}

export type FeedChange =
  | { kind: "record"; record: WireRecord }
  | ({ kind: "deleted" | "left" } & WireRecord)
  | { kind: "conflict"; group: Conflict }
  | { kind: "mutation"; result: Result }
  | { kind: "projection"; capability: string; state_revision: number };

export interface Page {
  readonly records?: readonly WireRecord[];
  readonly commits?: readonly { commit: number; changes?: readonly FeedChange[] }[];
  readonly cursor: string;
  readonly through?: number;
  readonly more?: boolean;
}

/** The body of an error. */
export interface Problem {
  readonly status: number;
  readonly code: string;
  readonly detail: string;
  readonly reason?: string;
  readonly succeeded?: boolean;
}
