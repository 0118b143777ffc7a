import { SynodError } from "@sdk/error";
import { type Json, member } from "@sdk/json";
import { useState } from "preact/hooks";
import { useAction } from "../action";
import { useApi } from "../api";
import { parseExactly } from "../exact";
import { count, exactly } from "../format";
import { Form } from "../parts/form";
import { WriteFailure } from "../parts/notices";
import { Name, Preview, Value, Writer } from "../parts/values";
import { spaceLink } from "../route";
import type { Group, Side, StoredRecord } from "../wire";
import { type Choice, resolution } from "./resolve";

const sidesAtOnce = 12;

interface Props {
  readonly space: string;
  readonly group: Group;
  readonly record: StoredRecord;
  readonly onResolved: (remark: string) => void;
}

/** One field's competing values, side by side. */
export function ConflictCard({ space, group, record, onResolved }: Props) {
  const api = useApi();
  const action = useAction<void>();
  const [shown, setShown] = useState(sidesAtOnce);
  const { collection, entity, field } = group;
  const current = member(record.fields, field);
  const currentText = JSON.stringify(current);
  const sides = group.candidates.filter(({ resolved }) => !resolved);
  const isCurrent = ({ value }: Side) => JSON.stringify(value) === currentText;

  const choose = (choice: Choice) => {
    const work = resolution(api, space, group, record, choice);
    action.run(() => work().then(onResolved));
  };
  const chooseTyped = (text: string) => {
    try {
      choose({ value: parseExactly<Json>(text) });
    } catch {
      action.run(() => Promise.reject(new SynodError("invalid_request", "that is not JSON; text needs double quotes")));
    }
  };
  const keep = (choice: Choice) => (
    <button type="button" class="primary" aria-disabled={action.busy} onClick={() => choose(choice)}>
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
          <button type="submit" aria-disabled={action.busy}>
            Resolve with this value
          </button>
        </Form>
      </details>
      <WriteFailure action={action} />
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
