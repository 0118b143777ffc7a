import type { Problem } from "./wire.js";

/** The client's own codes. Any other is the server's, or a command's refusal. */
export type ErrorCode =
  | "network"
  | "timeout"
  | "bad_reply"
  | "no_token"
  | "wrong_actor"
  | "wrong_space"
  | "closed"
  | "not_found"
  | "entity_exists"
  | "undeclared_command"
  | `store_${"in_use" | "too_new" | "damaged" | "failed"}`
  | "unsupported_schema"
  | "unknown_capability"
  | "duplicate_capability"
  | "wrong_order"
  | "malformed_snapshot"
  | "invalid_revision"
  | "snapshot_revision_mismatch"
  | "snapshot_too_large"
  | "PROJECTV_AUTHORITATIVE_PROJECTION_INCOMPLETE"
  | "PROJECTV_AUTHORITATIVE_STATE_REQUIRED_UNBOUND"
  | (string & {});

interface Circumstances {
  readonly cause?: unknown;
  readonly problem?: Problem;
  readonly retry?: "not_run" | "may_have_run";
  readonly retryAfterMs?: number;
}

/** Every error of the client, tagged by `code`. */
export class SynodError extends Error {
  override readonly name = "SynodError";
  readonly code: ErrorCode;
  /** The server's answer, if there was one. */
  readonly problem: Problem | undefined;
  /** Set if trying again may help. It says what became of this attempt. */
  readonly retry: "not_run" | "may_have_run" | undefined;
  readonly retryAfterMs: number;

  constructor(code: ErrorCode, message: string, { cause, problem, retry, retryAfterMs = 0 }: Circumstances = {}) {
    super(message, { cause });
    this.code = code;
    this.problem = problem;
    this.retry = retry;
    this.retryAfterMs = retryAfterMs;
  }
}

/** What else is thrown while a reply is handled comes of a reply with the wrong shape. */
export function toSynodError(cause: unknown): SynodError {
  return cause instanceof SynodError
    ? cause
    : new SynodError("bad_reply", `${cause}`, { cause, retry: "may_have_run" });
}
