import { count } from "../format";
import type { Load } from "../load";
import { explain, Notice, type Tone } from "../parts/notices";
import type { Cluster, Shard } from "../wire";

export const shardName = ({ id }: Shard) => (id < 0 ? "Directory" : `Shard ${id}`);

export const groupsOf = (cluster: Cluster) => [...cluster.shards, cluster.directory];

export const isDead = ({ nodes }: Cluster, node: string) =>
  nodes.some(({ name, state }) => name === node && state === "dead");

function verdict({ data, error }: Load<Cluster>): [Tone | "", string] {
  if (error) return ["bad", "Disconnected"];
  if (!data) return ["", "Connecting"];
  const dead = data.nodes.filter(({ state }) => state === "dead").length;
  if (groupsOf(data).some(({ leader }) => !leader)) return ["bad", "No leader"];
  if (dead > 0) return ["warn", `${count(dead, "node")} down`];
  return data.restoring ? ["warn", "Restoring"] : ["good", "Healthy"];
}

/** The cluster's state in a word or two. */
export function Health({ cluster }: { cluster: Load<Cluster> }) {
  const [tone, words] = verdict(cluster);
  return (
    <output class={`pill health ${tone}`} aria-label="Health">
      {words}
    </output>
  );
}

/** What keeps the cluster from serving, if anything does. */
export function Outage({ cluster: { data, error } }: { cluster: Load<Cluster> }) {
  if (error) {
    return (
      <Notice tone="bad">
        {explain(error)} What you see may be out of date. The console keeps trying, and every other node serves it too.
      </Notice>
    );
  }
  if (!data) return null;
  const leaderless = data.shards.filter(({ leader }) => !leader).length;
  if (leaderless > 0) {
    return (
      <Notice tone="bad">
        No leader for {leaderless} of {count(data.shards.length, "shard")}, so their spaces take no reads or writes. An
        election takes seconds. If this lasts, there is no quorum: bring back a majority of the nodes.
      </Notice>
    );
  }
  return data.restoring ? <Notice tone="warn">The cluster serves no space until a restore is finished.</Notice> : null;
}
