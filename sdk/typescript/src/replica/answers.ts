// What each answer of the server does to the outbox.
import { member } from "../json.js";
import type { Table } from "../store/database.js";
import type { Result } from "../wire.js";
import type { State } from "./state.js";
import { type Cause, type Edit, type FailedWrite, recordKey, type Write } from "./write.js";

/** Returns false for a result that leaves its edit in the outbox. */
export function applyResult(state: State, edit: Edit, result: Result): boolean {
  const cause = { reason: result.reason ?? result.status, message: result.message, violations: result.violations };
  state.amend({ acknowledged: Math.max(state.identity.acknowledged, result.acknowledged ?? 0) });
  switch (result.status) {
    case "applied":
    case "noop":
    case "conflict":
    case "partial":
      settle(state, edit, result);
      return true;
    case "rejected":
    case "validation_failed":
    case "precondition_failed":
      giveUp(state, edit, cause);
      return true;
    case "receipt_pruned":
      giveUp(state, edit, cause, state.unknown);
      return true;
    case "invalid_request":
    case "protocol_error":
      refuse(state, edit, cause);
      return true;
    case "mutation_gap":
      unnumber(state);
      state.amend({ acknowledged: result.acknowledged ?? 0 });
      return false;
    default:
      return false;
  }
}

function settle(
  state: State,
  edit: Edit,
  { status, commit = 0, version = 0, decisions, conflicts = [] }: Result,
): void {
  const key = recordKey(edit);
  const written = edit.operations.filter(
    ({ field }) =>
      status !== "conflict" &&
      (member(decisions, field) ?? "client_wins") === "client_wins" &&
      !conflicts.some((conflict) => conflict.field === field && conflict.group),
  );
  if (commit > state.through && version > (state.records.get(key)?.version ?? 0)) {
    const operations = written.length === edit.operations.length ? edit.operations : written;
    state.settled.set(edit.id, { ...edit, operations, commit, version });
  } else {
    state.retire(edit, version);
  }
  state.outbox.set(edit.id, undefined);
  if (edit.resolution) state.groups.set(edit.resolution.group, undefined);
  const viewsOnly = !state.feeds.includes("");
  if (viewsOnly && conflicts.length > 0) state.unlisted.set(key, true);
}

/** Fails an edit that used up no sequence, so that those behind it move up. */
export function refuse(state: State, edit: Edit, cause: Cause): void {
  unnumber(state);
  giveUp(state, edit, cause);
}

/** Takes back the sequences, which only the front of the outbox has. */
export function unnumber(state: State): void {
  for (const write of state.outbox.rows.values()) {
    if (write.kind === "command" || !write.sequence) return;
    state.outbox.set(write.id, { ...write, sequence: undefined });
  }
}

export function giveUp(state: State, write: Write, cause: Cause, list: Table<FailedWrite> = state.failed): void {
  const next = write.kind === "command" ? undefined : state.chains.get(recordKey(write))?.after(write.id);
  state.outbox.set(write.id, undefined);
  state.journal.set(write.id, undefined);
  list.set(write.id, { ...write, ...cause });
  // An edit that has a sequence may have arrived, and must be resent as it is.
  if (write.kind === "command" || !next || next.sequence) return;
  if (next.after === write.id) giveUp(state, { ...next, dependsOn: write.dependsOn }, cause, list);
  else if (next.dependsOn === write.id) state.outbox.set(next.id, { ...next, dependsOn: write.dependsOn });
}
