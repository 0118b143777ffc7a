import type { JsonObject } from "../json.js";
import type { MutationKind, Operation, Resolution, Violation } from "../wire.js";

/** An edit to one record. */
export interface Edit {
  readonly id: string;
  readonly kind: MutationKind;
  readonly collection: string;
  readonly entity: string;
  readonly operations: readonly Operation[];
  readonly base: number;
  readonly dependsOn?: string | undefined;
  readonly expectedVersion?: number | undefined;
  readonly atomic?: boolean | undefined;
  readonly resolution?: Resolution | undefined;
  /** The resolve that this edit waits for, and fails with. */
  readonly after?: string | undefined;
  /** Set just before the first send. */
  readonly sequence?: number | undefined;
}

/** A stored command. Its id is its idempotency key. */
export interface QueuedCommand {
  readonly id: string;
  readonly kind: "command";
  readonly command: string;
  readonly intent: JsonObject;
  /** When it was first sent, if it may have arrived. */
  readonly sentAt?: number | undefined;
}

export type Write = Edit | QueuedCommand;

/** An edit that the server has taken, shown until the feed has it. It keeps the operations that were written. */
export interface SettledEdit extends Edit {
  readonly commit: number;
  readonly version: number;
}

export interface Cause {
  readonly reason: string;
  readonly message?: string | undefined;
  readonly violations?: readonly Violation[] | undefined;
}

/** A write that left the outbox without success, with all of its content. */
export type FailedWrite = Write & Cause;

/** No id may hold NUL. */
export function recordKey({ collection, entity }: { collection: string; entity: string }): string {
  return `${collection}\0${entity}`;
}

export function splitKey(key: string): { collection: string; entity: string } {
  const at = key.indexOf("\0");
  return { collection: key.slice(0, at), entity: key.slice(at + 1) };
}
