import { useEffect, useRef } from "preact/hooks";
import { exactly } from "../format";
import { useGet } from "../load";
import { Form } from "../parts/form";
import { Empty, Loaded } from "../parts/notices";
import { Pager } from "../parts/pager";
import { Name } from "../parts/values";
import { link, type Route, spaceLink } from "../route";
import type { Spaces } from "../wire";
import { sampleWrite } from "./sample";

export function SpaceList({ route }: { route: Route }) {
  const { prefix = "", after } = route.query;
  const load = useGet<Spaces>("/v1/spaces", { prefix, after, limit: "50" }, { everyMs: 3000 });
  const search = useRef<HTMLInputElement>(null);
  useEffect(() => {
    // While the user types, the address is behind the field.
    if (search.current && search.current !== document.activeElement) search.current.value = prefix;
  }, [prefix]);
  const none = prefix ? (
    <Empty title="No space starts with that">A space is listed from its first write. Open it by its full name.</Empty>
  ) : (
    <Empty title="No spaces yet" command={sampleWrite("demo")}>
      A space exists from its first write. Make one, and it shows here:
    </Empty>
  );
  return (
    <>
      <div class="heading">
        <h1>Spaces</h1>
        <Form class="row" onValue={(name) => location.assign(spaceLink(name))}>
          <input
            name="value"
            type="search"
            aria-label="Name, or its start"
            placeholder="Name, or its start"
            autocomplete="off"
            autocapitalize="off"
            required
            ref={search}
            onInput={(event) => location.replace(link(["spaces"], { prefix: event.currentTarget.value }))}
          />
          <button type="submit">Open</button>
        </Form>
      </div>
      <Loaded load={load}>
        {({ spaces, next }) => (
          <>
            {spaces.length === 0 ? none : <Table spaces={spaces} />}
            <Pager route={route} next={next} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Table({ spaces }: Spaces) {
  return (
    <table class="card" aria-label="Spaces">
      <thead>
        <tr>
          <th>Space</th>
          <th class="number">Commits</th>
        </tr>
      </thead>
      <tbody>
        {spaces.map(({ name, commit }) => (
          <tr key={name}>
            <th scope="row">
              <a href={spaceLink(name)}>
                <Name>{name}</Name>
              </a>
            </th>
            <td class="number">{exactly(commit)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
