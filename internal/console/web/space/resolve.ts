import { SynodError } from "@sdk/error";
import { newId } from "@sdk/id";
import { member } from "@sdk/json";
import type { Result } from "@sdk/wire";
import { type Api, spacePath } from "../api";
import type { Group, Side, StoredRecord } from "../wire";

/** A candidate, or just a value. Without a value, it unsets the field. */
export type Choice = Partial<Pick<Side, "value" | "held" | "base_version">>;

/**
 * Returns the work of resolving a group, which yields a sentence on how it went. The work is safe to
 * repeat: it sends the same mutations each time. `seen` is the record as the user saw it.
 */
export function resolution(api: Api, space: string, group: Group, seen: StoredRecord, choice: Choice) {
  const { collection, entity, field, revision } = group;
  // A replica of its own has no sequence to look up, and none to share with another tab.
  const replica = `console-${newId()}`;
  const push = async (sequence: number, mutation: object) => {
    const mutations = [{ id: `${replica}-${sequence}`, replica, sequence, collection, entity, ...mutation }];
    const request = { path: spacePath(space, "push"), body: JSON.stringify({ mutations }) };
    return (await api.send<{ results: [Result] }>(request)).results[0];
  };
  // Writes to the record's other fields are no reason to ask the user again.
  const currentVersion = async () => {
    const now = await api.send<StoredRecord>({ path: spacePath(space, "records", collection, entity) });
    if (member(now.field_versions, field) === member(seen.field_versions, field)) return now.version;
    throw new SynodError("stale_resolution", "the field has just changed; look at it again");
  };
  const candidates = group.candidates.filter(({ resolved }) => !resolved).map(({ id }) => id);
  const { value, held, base_version } = choice;
  let base: number | undefined;

  return async (): Promise<string> => {
    base ??= await currentVersion();
    const result = await push(1, {
      kind: "resolve",
      base_version: base,
      operations: [{ op: value === undefined ? "unset" : "set", field, value }],
      resolution: { group: group.id, revision, candidates },
    });
    if (!succeeded(result)) throw new SynodError(result.reason ?? result.status, `not resolved: ${reasonOf(result)}`);
    if (!held?.length) return "";
    // On their writer's base, they conflict with later writes instead of undoing them.
    const rest = await push(2, { kind: "update", base_version, atomic: false, operations: held });
    return succeeded(rest) ? "Its held edits were applied." : `Not all held edits were applied: ${reasonOf(rest)}.`;
  };
}

const succeeded = ({ status }: Result) => status === "applied" || status === "noop";

function reasonOf({ status, reason, message, violations, conflicts }: Result): string {
  if (conflicts?.length) return "they met later writes, and are in conflict now";
  return violations?.map((violation) => violation.message).join("; ") ?? message ?? reason ?? status;
}
