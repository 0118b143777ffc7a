import { spacePath } from "../api";
import { exactly } from "../format";
import { useGet } from "../load";
import { Empty, Loaded } from "../parts/notices";
import { Pager, slicePage } from "../parts/pager";
import { Name } from "../parts/values";
import type { Command, Projection } from "../wire";
import { CommandForm } from "./command";
import { Snapshot } from "./snapshot";
import type { TabProps } from "./tab";

export function Player(props: TabProps) {
  const load = useGet<{ commands: Command[] }>("/v1/commands", {}, { everyMs: 5000 });
  const content = ({ commands }: { commands: Command[] }) => {
    // The only command of an app that has none is player/sync.
    if (commands.length <= 1) {
      return (
        <Empty title="The app has no commands" command="synod deploy examples/apps/game">
          Capabilities are the state that commands keep for a player. Deploy an app with a game or commands of its own:
        </Empty>
      );
    }
    const all = [...new Set(commands.flatMap(({ capabilities }) => capabilities))].sort();
    const { items, next } = slicePage(all, (name) => name, props.route, 24);
    return (
      <div class="player">
        <CommandForm {...props} commands={commands} />
        <div class="stack">
          <div class="capabilities">
            {items.map((name) => (
              <Capability key={name} {...props} name={name} />
            ))}
          </div>
          <Pager route={props.route} next={next} />
        </div>
      </div>
    );
  };
  return <Loaded load={load}>{content}</Loaded>;
}

/** It reads the stored projection: a player sync could commit, and so make a player of any space looked at. */
function Capability({ space, stamp, name }: TabProps & { name: string }) {
  const load = useGet<Projection>(spacePath(space, "projections", name), {}, { stamp });
  const revision = load.data?.state_revision;
  return (
    <section class="card stack" aria-label={name}>
      <div class="heading">
        <h3>
          <Name>{name}</Name>
        </h3>
        {revision !== undefined && (
          <span key={revision} class={revision ? "tag accent" : "tag"}>
            {revision ? `revision ${exactly(revision)}` : "not stored yet"}
          </span>
        )}
      </div>
      <Loaded load={load}>{({ snapshot }) => <Snapshot snapshot={snapshot} />}</Loaded>
    </section>
  );
}
