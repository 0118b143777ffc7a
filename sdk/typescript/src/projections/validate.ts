// Checks a whole reply before any of it is applied.
import { LosslessNumber, parse } from "lossless-json";
import { SynodError } from "../error.js";
import { gameShapes } from "../game/snapshots.js";
import { isObject, type Json, type JsonObject, member } from "../json.js";

/** The state of one capability. */
export interface Slot<Snapshot = JsonObject> {
  readonly capability: string;
  readonly revision: number;
  readonly snapshot: Snapshot;
  /** An opaque slot's snapshot as JSON text, with every number as the server wrote it. */
  readonly json?: string;
}

export interface Envelope {
  readonly schema?: Json;
  readonly mutation_id?: string;
  readonly replayed?: boolean;
  readonly result?: Json;
  readonly projections?: readonly JsonObject[];
}

export interface Rules {
  readonly known: ReadonlySet<string>;
  readonly slots: ReadonlySet<string>;
  readonly maxSlotBytes: number;
}

export const incomplete = "PROJECTV_AUTHORITATIVE_PROJECTION_INCOMPLETE";

/** A command's reply is strict. A sync's may be in any order and skips revision 0, which only a read fills. */
export type Source = "command" | "sync" | "read";

export function validate(
  envelope: Envelope,
  text: string,
  source: Source,
  required: readonly string[],
  rules: Rules,
): Slot[] {
  if (envelope?.schema !== 1) throw new SynodError("unsupported_schema", `the reply has schema ${envelope?.schema}`);
  const entries = envelope.projections ?? [];
  if (!Array.isArray(entries) || !entries.every(isObject))
    throw new SynodError("malformed_snapshot", "the projections are no list of objects");
  const seen = new Set<string>();
  const slots: Slot[] = [];
  let previous = "";
  let raw: { projections: { snapshot: unknown }[] } | undefined;
  for (const [i, entry] of entries.entries()) {
    const { snapshot, state_revision: revision } = entry;
    const capability = entry.capability as string;
    const fault = (code: string) => new SynodError(code, `${capability}: ${code.replaceAll("_", " ")}`);
    if (!rules.known.has(capability)) throw fault("unknown_capability");
    if (seen.has(capability)) throw fault("duplicate_capability");
    if (source === "command" && capability < previous) throw fault("wrong_order");
    seen.add(capability);
    previous = capability;
    if (source === "sync" && revision === 0) continue;
    if (entry.schema !== 1) throw fault("unsupported_schema");
    if (!Number.isSafeInteger(revision) || (revision as number) < (source === "read" ? 0 : 1))
      throw fault("invalid_revision");
    const shape = member<(value: unknown) => boolean>(gameShapes, capability);
    if (!isObject(snapshot) || (shape && !shape(snapshot))) throw fault("malformed_snapshot");
    if (snapshot.revision !== revision) throw fault("snapshot_revision_mismatch");
    const slot = { capability, revision: revision as number, snapshot };
    if (shape || !rules.slots.has(capability)) {
      slots.push(slot);
      continue;
    }
    raw ??= parse(text) as NonNullable<typeof raw>;
    const json = rawJson(raw.projections[i]?.snapshot);
    if (new TextEncoder().encode(json).length > rules.maxSlotBytes) throw fault("snapshot_too_large");
    slots.push({ ...slot, json });
  }
  const missing = required.find((capability) => !slots.some((slot) => slot.capability === capability));
  if (missing) throw new SynodError(incomplete, `the reply lacks ${missing}`);
  const unbound = required.find((capability) => !rules.slots.has(capability));
  if (unbound) throw new SynodError("PROJECTV_AUTHORITATIVE_STATE_REQUIRED_UNBOUND", `${unbound} has no slot`);
  return slots.sort((a, b) => (a.capability < b.capability ? -1 : 1));
}

function rawJson(value: unknown): string {
  if (value instanceof LosslessNumber) return value.value;
  if (Array.isArray(value)) return `[${value.map(rawJson)}]`;
  if (!isObject(value)) return JSON.stringify(value);
  return `{${Object.entries(value).map(([name, each]) => `${JSON.stringify(name)}:${rawJson(each)}`)}}`;
}
