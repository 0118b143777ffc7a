import { toSynodError } from "@sdk/error";
import { useAction } from "../action";
import { type Api, spacePath, useApi } from "../api";
import { useLoad } from "../load";
import { Empty, Loaded, Notice, WriteFailure } from "../parts/notices";
import { Pager } from "../parts/pager";
import { Name } from "../parts/values";
import type { Group, Paged, StoredRecord } from "../wire";
import { ConflictCard } from "./conflict";
import { type Choice, resolution } from "./resolve";
import type { TabProps } from "./tab";

/** Loads a page of groups, each with its record: later writes may have changed the field again. */
async function loadPage(api: Api, space: string, after: string | undefined, signal: AbortSignal) {
  const request = { path: spacePath(space, "conflicts"), query: { after, limit: "10" }, signal };
  const { groups, next } = await api.send<Paged & { groups: Group[] }>(request);
  const withRecord = async (group: Group) => {
    try {
      const path = spacePath(space, "records", group.collection, group.entity);
      return [{ group, record: await api.send<StoredRecord>({ path, signal }) }];
    } catch (cause) {
      // It was deleted just now.
      if (toSynodError(cause).code === "not_found") return [];
      throw cause;
    }
  };
  return { open: (await Promise.all(groups.map(withRecord))).flat(), next };
}

export function Conflicts({ space, route, stamp, onWrite }: TabProps) {
  const api = useApi();
  const { after } = route.query;
  const load = useLoad(after ?? "", (signal) => loadPage(api, space, after, signal), { stamp });
  // The page owns the write, because a card goes with its group, which may be before the held edits are in.
  const action = useAction<{ group: Group; remark: string }>();
  const resolve = (group: Group, record: StoredRecord, choice: Choice) => {
    const work = resolution(api, space, group, record, choice);
    action.run(async () => ({ group, remark: await work().finally(onWrite) }));
  };
  const { outcome } = action;
  return (
    <>
      <Loaded load={load}>
        {({ open, next }) => (
          <>
            {open.length === 0 && (
              <Empty title={after || next ? "No open conflicts on this page" : "No open conflicts"}>
                When two devices change the same field, both values wait here for someone to choose.
              </Empty>
            )}
            {open.map(({ group, record }) => (
              <ConflictCard
                key={group.id}
                space={space}
                group={group}
                record={record}
                busy={action.busy}
                onChoice={(choice) => resolve(group, record, choice)}
              />
            ))}
            <Pager route={route} next={next} />
          </>
        )}
      </Loaded>
      <div class="outcome">
        <WriteFailure action={action} />
        {outcome && (
          <Notice tone="good">
            <span>
              Resolved <Name>{outcome.group.field}</Name> of <Name>{outcome.group.entity}</Name>. {outcome.remark}
            </span>
          </Notice>
        )}
      </div>
    </>
  );
}
