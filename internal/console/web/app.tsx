import { member } from "@sdk/json";
import { count } from "./format";
import { useGet } from "./load";
import { Empty, Loaded } from "./parts/notices";
import { Pager, slicePage } from "./parts/pager";
import { Menu } from "./parts/tabs";
import { Listing, Name } from "./parts/values";
import { link, type Route } from "./route";
import type { App, Command } from "./wire";

export function AppPage({ route }: { route: Route }) {
  const app = useGet<App>("/v1/app", {}, { everyMs: 5000 });
  return (
    <>
      <div class="heading">
        <h1>App</h1>
        {app.data?.version ? (
          <p class="quiet">
            Version {app.data.version} · {count(Object.keys(app.data.files).length, "file")}
          </p>
        ) : null}
      </div>
      <Loaded load={app}>
        {({ version, files }) =>
          version === 0 ? (
            <Empty title="No app is deployed" command="synod deploy DIR">
              Every collection is accepted, with no schema and no rules. Deploy a folder with an app.yaml to add rules,
              views and commands.
            </Empty>
          ) : (
            <>
              <Files files={files} name={route.path[1] ?? "app.yaml"} />
              <Commands version={version} route={route} />
            </>
          )
        }
      </Loaded>
    </>
  );
}

function Files({ files, name }: { files: App["files"]; name: string }) {
  const text = member(files, name);
  return (
    <div class="split">
      <Menu label="Files" items={Object.keys(files).sort()} current={name} href={(file) => link(["app", file])} />
      {text === undefined ? (
        <Empty title="The app has no such file">Choose another from the list.</Empty>
      ) : (
        <section class="card source" aria-label={name}>
          <Listing key={name} text={text} filename={name} chars={20_000} />
        </section>
      )}
    </div>
  );
}

function Commands({ version, route }: { version: number; route: Route }) {
  const load = useGet<{ commands: Command[] }>("/v1/commands", {}, { stamp: String(version) });
  const page = slicePage(load.data?.commands ?? [], ({ name }) => name, route, 50);
  return (
    <Loaded load={load}>
      {() => (
        <>
          <table class="card commands" aria-label="Commands">
            <thead>
              <tr>
                <th>Command</th>
                <th>Capabilities in its reply</th>
              </tr>
            </thead>
            <tbody>
              {page.items.map(({ name, capabilities }) => (
                <tr key={name}>
                  <th scope="row">
                    <Name>{name}</Name>
                  </th>
                  <td class="quiet">{capabilities.join(", ") || "None"}</td>
                </tr>
              ))}
            </tbody>
          </table>
          <Pager route={route} next={page.next} />
        </>
      )}
    </Loaded>
  );
}
