import { member } from "@sdk/json";
import { spacePath } from "../api";
import { exactly } from "../format";
import { useGet } from "../load";
import { Lookup } from "../parts/form";
import { Empty, Loaded } from "../parts/notices";
import { Pager } from "../parts/pager";
import { Menu } from "../parts/tabs";
import { Name, Preview } from "../parts/values";
import { link, spaceLink } from "../route";
import type { Paged, StoredRecord, Summary } from "../wire";
import { RecordDetail } from "./record";
import { sampleWrite } from "./sample";
import type { TabProps } from "./tab";

export function Records(props: TabProps) {
  const { space, route, stamp } = props;
  const { collections_after } = route.query;
  const load = useGet<Summary>(spacePath(space), { after: collections_after, limit: "50" }, { stamp });
  const content = ({ collections, next }: Summary) => {
    const [, , , collection = collections[0], entity] = route.path;
    if (collection === undefined) {
      return (
        <Empty title="No records in this space" command={sampleWrite(space)}>
          Write one, and it shows here. A player's state is under Player.
        </Empty>
      );
    }
    const path = (collection: string) => ["spaces", space, "records", collection];
    return (
      <div class="split">
        <Menu
          label="Collections"
          items={collections}
          current={collection}
          href={(each) => link(path(each), { collections_after })}
        >
          <Pager route={route} next={next} param="collections_after" />
        </Menu>
        <div class="stack">
          {entity === undefined ? (
            <Collection {...props} route={{ ...route, path: path(collection) }} collection={collection} />
          ) : (
            <RecordDetail {...props} collection={collection} entity={entity} />
          )}
        </div>
      </div>
    );
  };
  return <Loaded load={load}>{content}</Loaded>;
}

function Collection({ space, route, stamp, collection }: TabProps & { collection: string }) {
  const query = { after: route.query.after, limit: "50", origins: "true" };
  const load = useGet<Paged & { records: StoredRecord[] }>(spacePath(space, "records", collection), query, { stamp });
  const href = (entity: string) => spaceLink(space, "records", collection, entity);
  return (
    <>
      <div class="heading">
        <h2>
          <Name>{collection}</Name>
        </h2>
        <Lookup label="Record id" href={href} />
      </div>
      <Loaded load={load}>
        {({ records, next }) => (
          <>
            {records.length > 0 ? (
              <Table records={records} href={href} />
            ) : (
              <Empty title="No live records here">
                {next ? "This stretch has only deleted ones. Go on to the next page." : "Deletions show in the feed."}
              </Empty>
            )}
            <Pager route={route} next={next} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Table({ records, href }: { records: readonly StoredRecord[]; href: (entity: string) => string }) {
  return (
    <table class="card records" aria-label="Records">
      <thead>
        <tr>
          <th>Id</th>
          <th>Fields</th>
          <th class="wide">Last writer</th>
          <th class="number wide">Version</th>
        </tr>
      </thead>
      <tbody>
        {records.map((record) => (
          <tr key={record.entity}>
            <th scope="row">
              <a href={href(record.entity)}>
                <Name>{record.entity}</Name>
              </a>
            </th>
            <td>
              <Preview value={record.fields} />
            </td>
            <td class="wide">
              <Name>{lastWriter(record)}</Name>
            </td>
            <td class="number wide">{exactly(record.version)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function lastWriter({ field_versions, origins }: StoredRecord): string {
  const [latest] = Object.entries(field_versions).sort(([, a], [, b]) => b - a);
  return (latest && member(origins, latest[0])?.actor) ?? "";
}
