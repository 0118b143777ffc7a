import { isObject, type Json, type JsonObject } from "@sdk/json";
import { Fragment } from "preact";
import { Name, Value } from "../parts/values";

const maxRows = 30;
const maxColumns = 4;

/** A capability's members. A short list of like objects is a table. */
export function Snapshot({ snapshot }: { snapshot?: Json }) {
  const members = Object.entries(isObject(snapshot) ? snapshot : {}).filter(([name]) => name !== "revision");
  if (members.length === 0) return <p class="quiet">Empty</p>;
  if (members.length > maxRows) return <Value value={snapshot} />;
  return (
    <dl>
      {members.map(([name, value]) => (
        <Fragment key={name}>
          <dt class="quiet">
            <Name>{name}</Name>
          </dt>
          <dd>{isTable(value) ? <Table rows={value} /> : <Value value={value} />}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

function isTable(value: Json): value is [JsonObject, ...JsonObject[]] {
  if (!Array.isArray(value) || value.length === 0 || value.length > maxRows) return false;
  const columns = (row: Json) => (isObject(row) && !JSON.isRawJSON(row) ? Object.keys(row) : []);
  const first = columns(value[0]);
  const alike = value.every((row) => JSON.stringify(columns(row)) === JSON.stringify(first));
  return alike && first.length > 0 && first.length <= maxColumns;
}

function Table({ rows }: { rows: [JsonObject, ...JsonObject[]] }) {
  const columns = Object.keys(rows[0]);
  return (
    <table>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column}>
              <Name>{column}</Name>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, i) => (
          <tr key={i}>
            {columns.map((column) => (
              <td key={column}>
                <Value value={row[column]} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
