import { isObject, type Json } from "@sdk/json";
import { Fragment } from "preact";
import { Name, Value } from "../parts/values";

const maxRows = 30;

/** A capability's members, with a short list as one item on each line. */
export function Snapshot({ snapshot }: { snapshot?: Json }) {
  const members = Object.entries(isObject(snapshot) ? snapshot : {}).filter(([name]) => name !== "revision");
  if (members.length === 0) return <p class="quiet">Empty</p>;
  if (members.length > maxRows) return <Value value={snapshot} />;
  return (
    <dl>
      {members.map(([name, value]) => {
        const isList = Array.isArray(value) && value.length > 0 && value.length <= maxRows;
        return (
          <Fragment key={name}>
            <dt class="quiet">
              <Name>{name}</Name>
            </dt>
            {(isList ? value : [value]).map((item, i) => (
              <dd key={i} class={item && typeof item === "object" && Object.keys(item).length > 0 ? "whole" : ""}>
                <Value value={item} />
              </dd>
            ))}
          </Fragment>
        );
      })}
    </dl>
  );
}
