import { member } from "@sdk/json";
import { spacePath } from "../api";
import { exactly } from "../format";
import { useGet } from "../load";
import { Empty, Loaded } from "../parts/notices";
import { Name, Value, Writer } from "../parts/values";
import { spaceLink } from "../route";
import type { StoredRecord } from "../wire";
import type { TabProps } from "./tab";

export function RecordDetail({ space, stamp, collection, entity }: TabProps & { collection: string; entity: string }) {
  const load = useGet<StoredRecord>(spacePath(space, "records", collection, entity), { origins: "true" }, { stamp });
  return (
    <>
      <div class="heading">
        <h2>
          <a href={spaceLink(space, "records", collection)}>
            <Name>{collection}</Name>
          </a>{" "}
          <span class="quiet">/</span> <Name>{entity}</Name>
        </h2>
        {load.data && <p class="quiet">Version {exactly(load.data.version)}</p>}
      </div>
      {load.error?.code === "not_found" ? (
        <Empty title="There is no such record">It was never written, or has been deleted.</Empty>
      ) : (
        <Loaded load={load}>{(record) => <Fields record={record} />}</Loaded>
      )}
    </>
  );
}

function Fields({ record }: { record: StoredRecord }) {
  // Unlike the fields, the versions also name those that were unset.
  const versions = Object.entries(record.field_versions);
  if (versions.length === 0) return <Empty title="This record has no fields">It exists, and is empty.</Empty>;
  return (
    <table class="card fields" aria-label="Fields">
      <thead>
        <tr>
          <th>Field</th>
          <th>Value</th>
          <th>Origin</th>
        </tr>
      </thead>
      <tbody>
        {versions.map(([field, version]) => {
          const origin = member(record.origins, field);
          return (
            <tr key={field}>
              <th scope="row">
                <Name>{field}</Name>
              </th>
              <td>
                <Value value={member(record.fields, field)} />
              </td>
              <td>
                {origin && <Writer by={origin} />}
                <small class="quiet">
                  Version {exactly(version)} · <Name>{origin?.mutation_id ?? ""}</Name>
                </small>
              </td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
