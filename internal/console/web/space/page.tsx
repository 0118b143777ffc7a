import { useState } from "preact/hooks";
import { spacePath } from "../api";
import { count, exactly } from "../format";
import { useGet } from "../load";
import { Loaded, NoSuchPage } from "../parts/notices";
import { Tabs } from "../parts/tabs";
import { Name } from "../parts/values";
import { type Route, spaceLink } from "../route";
import type { Shard, Summary } from "../wire";
import { Conflicts } from "./conflicts";
import { Feed } from "./feed";
import { Player } from "./player";
import { Records } from "./records";
import type { TabProps } from "./tab";

const tabs = { records: "Records", feed: "Feed", conflicts: "Conflicts", player: "Player" };

export function SpacePage({ space, route }: { space: string; route: Route }) {
  const tab = route.path[2] ?? "records";
  const [writes, setWrites] = useState(0);
  const summary = useGet<Summary>(spacePath(space), { limit: "1" }, { everyMs: 1000, stamp: String(writes) });
  const shard = useGet<Shard>(`/v1/cluster/spaces/${encodeURIComponent(space)}`).data;
  const content = ({ epoch, commit }: Summary) => {
    const props: TabProps = { space, route, stamp: `${epoch} ${commit}`, onWrite: () => setWrites((n) => n + 1) };
    if (tab === "records") return <Records {...props} />;
    if (tab === "feed") return <Feed space={space} />;
    if (tab === "conflicts") return <Conflicts {...props} />;
    return tab === "player" ? <Player {...props} /> : <NoSuchPage />;
  };
  const facts = [
    shard && `Shard ${shard.id}`,
    summary.data && count(summary.data.commit, "commit"),
    summary.data?.pruned && `${exactly(summary.data.pruned)} pruned`,
  ];
  return (
    <>
      <div class="heading">
        <h1>
          <a href={spaceLink()}>Spaces</a> <span class="quiet">/</span> <Name>{space}</Name>
        </h1>
        <p class="quiet">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <Tabs label="Space" base={["spaces", space]} tabs={tabs} current={tab} />
      <Loaded load={summary}>{content}</Loaded>
    </>
  );
}
