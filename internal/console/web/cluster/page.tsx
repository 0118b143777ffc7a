import { count } from "../format";
import type { Load } from "../load";
import { Loaded } from "../parts/notices";
import type { Cluster } from "../wire";
import { NodeMap } from "./map";
import type { Traffic } from "./samples";
import { ShardTable } from "./shards";
import { TrafficCharts } from "./traffic";

export function ClusterPage({ cluster: { data }, traffic }: { cluster: Load<Cluster>; traffic?: Traffic }) {
  // The banner above every page has the error.
  return (
    <Loaded load={{ data }}>
      {(cluster) => (
        <>
          <div class="heading">
            <h1>Cluster</h1>
            <p class="quiet">
              {count(cluster.nodes.length, "node")} · {count(cluster.shards.length, "shard")}
              {traffic && ` · as ${traffic.latest.node} sees it`}
            </p>
          </div>
          <NodeMap cluster={cluster} traffic={traffic} />
          <TrafficCharts nodes={cluster.nodes} samples={traffic?.samples ?? []} />
          <h2>Shards</h2>
          <ShardTable cluster={cluster} activity={traffic?.latest} />
        </>
      )}
    </Loaded>
  );
}
