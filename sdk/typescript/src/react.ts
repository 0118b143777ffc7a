// Hooks that take the space, and so have its record types with no context or provider.
import { useCallback, useSyncExternalStore } from "react";
import type { SnapshotOf } from "./projections/projections.js";
import type { Item } from "./replica/shown.js";
import type { Status } from "./replica/syncer.js";
import type { FailedWrite } from "./replica/write.js";
import type { CollectionOf, Schema, Space } from "./space.js";
import type { Conflict } from "./wire.js";

/** `read` must give the same value for as long as nothing that it reads has changed. */
export function useSpace<S extends Schema<S>, T>(space: Space<S>, read: () => T): T {
  const subscribe = useCallback((changed: () => void) => space.on("change", changed), [space]);
  return useSyncExternalStore(subscribe, read, read);
}

export function useRecords<S extends Schema<S>, C extends CollectionOf<S>>(
  space: Space<S>,
  collection: C,
): readonly Item<S[C]>[] {
  return useSpace(space, () => space.list(collection));
}

export function useRecord<S extends Schema<S>, C extends CollectionOf<S>>(
  space: Space<S>,
  collection: C,
  entity: string,
): Readonly<S[C]> | undefined {
  return useSpace(space, () => space.get(collection, entity));
}

export function useStatus<S extends Schema<S>>(space: Space<S>): { status: Status; pending: number } {
  return { status: useSpace(space, () => space.status()), pending: useSpace(space, () => space.pendingCount()) };
}

export function useConflicts<S extends Schema<S>>(space: Space<S>): readonly Conflict[] {
  return useSpace(space, () => space.conflicts());
}

export function useFailed<S extends Schema<S>>(space: Space<S>): readonly FailedWrite[] {
  return useSpace(space, () => space.failed());
}

/** A slot's snapshot. All the slots that one command changes are shown in the same render. */
export function useProjection<S extends Schema<S>, Name extends string>(
  space: Space<S>,
  capability: Name,
): SnapshotOf<Name> | undefined {
  const subscribe = useCallback((changed: () => void) => space.projections.subscribe(changed), [space]);
  const read = () => space.projections.get(capability)?.snapshot;
  return useSyncExternalStore(subscribe, read, read);
}
