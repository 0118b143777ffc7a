import { type Json, member } from "@sdk/json";
import { useState } from "preact/hooks";
import { parseExactly } from "../exact";
import { count, exactly } from "../format";
import { Form } from "../parts/form";
import { Notice } from "../parts/notices";
import { Name, Preview, Value, Writer } from "../parts/values";
import { spaceLink } from "../route";
import type { Group, Side, StoredRecord } from "../wire";
import type { Choice } from "./resolve";

const sidesAtOnce = 12;

interface Props {
  readonly space: string;
  readonly group: Group;
  readonly record: StoredRecord;
  readonly busy?: boolean;
  readonly onChoice: (choice: Choice) => void;
}

/** One field's competing values, side by side. */
export function ConflictCard({ space, group, record, busy, onChoice }: Props) {
  const [malformed, setMalformed] = useState(false);
  const [shown, setShown] = useState(sidesAtOnce);
  const { collection, entity, field } = group;
  const current = member(record.fields, field);
  const currentText = JSON.stringify(current);
  const sides = group.candidates.filter(({ resolved }) => !resolved);
  const isCurrent = ({ value }: Side) => JSON.stringify(value) === currentText;

  const chooseTyped = (text: string) => {
    try {
      onChoice({ value: parseExactly<Json>(text) });
      setMalformed(false);
    } catch {
      setMalformed(true);
    }
  };
  // The second half of a double click would land on the next conflict, which has moved up by then.
  const keep = (choice: Choice) => (
    <button type="button" class="primary" aria-disabled={busy} onClick={({ detail }) => detail < 2 && onChoice(choice)}>
      Keep this
    </button>
  );

  return (
    <section class="card stack conflict" aria-label={`Conflict on ${field} of ${entity}`}>
      <div class="heading">
        <h2>
          <Name>{field}</Name> <span class="quiet">of</span>{" "}
          <a href={spaceLink(space, "records", collection, entity)}>
            <Name>{collection}</Name>/<Name>{entity}</Name>
          </a>
        </h2>
        <p class="quiet">{count(sides.length, "value")}</p>
      </div>
      <ul class="sides">
        {sides.slice(0, shown).map((side) => (
          <li key={side.id}>
            <div class="heading">
              <Writer by={side} />
              {isCurrent(side) && <span class="tag accent">current</span>}
            </div>
            <Value value={side.value} />
            <Held side={side} />
            <div class="heading">
              <small class="quiet">Based on version {exactly(side.base_version)}</small>
              {keep(side)}
            </div>
          </li>
        ))}
        {!sides.some(isCurrent) && (
          <li>
            <div class="heading">
              Written since <span class="tag accent">current</span>
            </div>
            <Value value={current} />
            <div class="heading">
              <span />
              {keep({ value: current })}
            </div>
          </li>
        )}
      </ul>
      {sides.length > shown && (
        <button type="button" onClick={() => setShown(shown + sidesAtOnce)}>
          Show more values
        </button>
      )}
      <details>
        <summary>Write another value</summary>
        <Form class="stack" onValue={chooseTyped}>
          <textarea name="value" aria-label="Value, as JSON" placeholder="Any JSON value" spellcheck={false} required />
          {malformed && <Notice tone="bad">That is not JSON. Text needs double quotes.</Notice>}
          <button type="submit" aria-disabled={busy}>
            Resolve with this value
          </button>
        </Form>
      </details>
    </section>
  );
}

function Held({ side: { held = [] } }: { side: Side }) {
  if (held.length === 0) return null;
  return (
    <div class="held quiet">
      Keeping it also applies {count(held.length, "held edit")}:
      {held.slice(0, sidesAtOnce).map(({ field, value }) => (
        <div key={field}>
          <Name>{field}</Name> → {value === undefined ? <em>unset</em> : <Preview value={value} />}
        </div>
      ))}
      {held.length > sidesAtOnce && `and ${exactly(held.length - sidesAtOnce)} more`}
    </div>
  );
}
