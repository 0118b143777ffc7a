// How a page of a feed changes the stored state. Any page may come twice, or late.
import { member, sameJson } from "../json.js";
import type { Conflict, Page, WireRecord } from "../wire.js";
import { everyRecord, type Pulled, type State } from "./state.js";
import { recordKey } from "./write.js";

export function applyPage(state: State, feed: string, page: Page): void {
  if (!state.positions.get(feed)) state.unlisted.set(everyRecord, true);
  for (const record of page.records ?? []) applyRecord(state, feed, "record", record);
  for (const commit of page.commits ?? []) {
    for (const change of commit.changes ?? []) {
      if (change.kind === "record") {
        const key = recordKey(change.record);
        // It may bring conflicts that were out of sight, and a view never tells of any.
        const cameBack = change.record.version > 1 && !state.records.get(key)?.fields;
        if (cameBack) state.unlisted.set(key, true);
        applyRecord(state, feed, "record", change.record);
      } else if (change.kind === "deleted" || change.kind === "left") {
        applyRecord(state, feed, change.kind, change);
      } else if (change.kind === "conflict") {
        applyGroupChange(state, change.group);
      }
    }
  }
  const { cursor, through = 0 } = page;
  const position = state.positions.get(feed);
  if (cursor !== position?.cursor && through >= (position?.through ?? 0))
    state.positions.set(feed, { cursor, through });
  const everywhere = state.through;
  for (const edit of state.settled.rows.values()) {
    if (edit.commit > everywhere) break;
    state.retire(edit, edit.version);
  }
}

function applyRecord(state: State, feed: string, kind: "record" | "deleted" | "left", record: WireRecord): void {
  const key = recordKey(record);
  const old = state.records.get(key) ?? { version: 0, feeds: {} };
  if (record.version <= Math.abs(member(old.feeds, feed) ?? 0)) return;
  const pulled = merge(
    old,
    { ...old.feeds, [feed]: kind === "record" ? record.version : -record.version },
    kind,
    record,
  );
  state.records.set(key, pulled);
  for (const chain = state.chains.get(key); chain?.first; ) {
    const edit = state.settled.get(chain.first.id);
    if (!edit || edit.version > pulled.version) break;
    state.settled.set(edit.id, undefined);
  }
}

function merge(old: Pulled, feeds: Pulled["feeds"], kind: string, { version, fields = {} }: WireRecord): Pulled {
  const heard = Object.values(feeds);
  if (kind === "record") {
    const isNews = old.fields ? version > old.version : heard.every((other) => version >= Math.abs(other));
    return isNews ? { version, fields, feeds } : { ...old, feeds };
  }
  if (version < old.version && heard.some((other) => other > 0)) return { ...old, feeds };
  if (kind === "deleted")
    return { version: Math.max(version, old.version), buried: old.fields ?? old.buried ?? {}, feeds };
  // A record that left was never shown at its new version, so that is no base for an edit.
  return heard.some((other) => other > 0) ? { ...old, feeds } : { version: old.version, after: old.after, feeds };
}

/** A change lists only the candidates that it added or closed. */
function applyGroupChange(state: State, change: Conflict): void {
  const old = state.groups.get(change.id);
  if (old && old.revision >= change.revision) return;
  if (change.open && change.revision !== (old?.revision ?? 0) + 1) state.unlisted.set(recordKey(change), true);
  const candidates = new Map(
    [...(old?.candidates ?? []), ...change.candidates].map((candidate) => [candidate.id, candidate]),
  );
  state.groups.set(
    change.id,
    change.open ? withOpenCandidates({ ...change, candidates: [...candidates.values()] }) : undefined,
  );
}

function withOpenCandidates(group: Conflict): Conflict {
  return { ...group, candidates: group.candidates.filter((candidate) => !candidate.resolved) };
}

/** Replaces the groups of one record, or of every record, with the server's list. */
export function applyGroupList(state: State, key: string, groups: readonly Conflict[]): void {
  const listed = new Set(groups.map((group) => group.id));
  for (const group of state.groups.rows.values()) {
    if (!listed.has(group.id) && (key === everyRecord || key === recordKey(group)))
      state.groups.set(group.id, undefined);
  }
  for (const group of groups.map(withOpenCandidates)) {
    if (!sameJson(group, state.groups.get(group.id))) state.groups.set(group.id, group);
  }
}
