import { claimsOf } from "@sdk/transport";
import { useEffect, useRef } from "preact/hooks";
import { AppPage } from "./app";
import { Health, Outage } from "./cluster/health";
import { ClusterPage } from "./cluster/page";
import { useTraffic } from "./cluster/samples";
import { useGet } from "./load";
import { NoSuchPage } from "./parts/notices";
import { Tabs } from "./parts/tabs";
import { Name } from "./parts/values";
import { link, useRoute } from "./route";
import { SpaceList } from "./space/list";
import { SpacePage } from "./space/page";
import type { Cluster } from "./wire";

const sections = { cluster: "Cluster", spaces: "Spaces", app: "App" };

/** It watches the cluster on every page, so that the charts have no holes and trouble is seen at once. */
export function Shell({ token, onSignOut }: { token: string; onSignOut: () => void }) {
  const route = useRoute();
  const cluster = useGet<Cluster>("/v1/cluster", {}, { everyMs: 1000 });
  const traffic = useTraffic();
  const [section = "cluster", space] = route.path;
  const main = useRef<HTMLElement>(null);

  useEffect(() => {
    document.title = [...route.path.toReversed(), "Synod"].join(" · ");
    scrollTo(0, 0);
    // The link that had the focus may have gone with its page.
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  }, [link(route.path, { after: route.query.after })]);

  const page = () => {
    if (section === "cluster") return <ClusterPage cluster={cluster} traffic={traffic.data} />;
    if (section === "app") return <AppPage route={route} />;
    if (section !== "spaces") return <NoSuchPage />;
    return space ? <SpacePage key={space} space={space} route={route} /> : <SpaceList route={route} />;
  };
  return (
    <>
      <header class="top">
        <a class="brand" href={link([])}>
          <img src="icon.svg" alt="" width="26" height="26" />
          <span>Synod</span>
        </a>
        <Tabs label="Console" base={[]} tabs={sections} current={section} />
        <Health cluster={cluster} />
        <span class="who quiet">
          <Name>{String(claimsOf(token).sub)}</Name>
        </span>
        <button type="button" onClick={onSignOut}>
          Sign out
        </button>
      </header>
      <main class="stack" tabindex={-1} ref={main}>
        <Outage cluster={cluster} />
        {page()}
      </main>
    </>
  );
}
