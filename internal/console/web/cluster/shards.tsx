import { exactly, roughly } from "../format";
import type { Tone } from "../parts/notices";
import { Name } from "../parts/values";
import type { Activity, Cluster, Lead, Shard } from "../wire";
import { groupsOf, isDead, shardName } from "./health";
import { classesOf, leadOf, replicaOf } from "./replica";

function condition(cluster: Cluster, { leader, voters, learners, moving }: Shard): [Tone, string] {
  const down = voters.filter((node) => isDead(cluster, node)).length;
  if (!leader) return ["bad", down * 2 >= voters.length ? "No quorum" : "No leader"];
  if (moving) return ["warn", learners.length > 0 ? `Moving to ${learners.join(", ")}` : "Moving"];
  return down > 0 ? ["warn", `${down} of ${voters.length} down`] : ["good", "Healthy"];
}

/** A leader knows nothing of a replica that has been silent since before it was elected. */
function worstLag({ voters, learners }: Shard, { lag }: Lead): string {
  const lags = Object.values(lag);
  return lags.length < voters.length + learners.length - 1 ? "unknown" : roughly(Math.max(0, ...lags));
}

export function ShardTable({ cluster, activity }: { cluster: Cluster; activity?: Activity }) {
  const row = (shard: Shard) => {
    const lead = leadOf(shard, activity);
    const [tone, words] = condition(cluster, shard);
    return (
      <tr key={shard.id}>
        <th scope="row">{shardName(shard)}</th>
        <td>
          <ul class="chips">
            {cluster.nodes.map(({ name }) => {
              const replica = replicaOf(cluster, shard, name, activity);
              return (
                replica && (
                  <li key={name} class={classesOf(replica)} title={`${name}: ${replica.description}`}>
                    <Name>{name}</Name>
                  </li>
                )
              );
            })}
          </ul>
        </td>
        <td class="number wide">{lead ? exactly(lead.index) : "–"}</td>
        <td class="number">{lead ? worstLag(shard, lead) : "–"}</td>
        <td>
          <span class={`pill ${tone}`}>{words}</span>
        </td>
      </tr>
    );
  };
  return (
    <table class="card shards" aria-label="Shards">
      <thead>
        <tr>
          <th>Shard</th>
          <th>Replicas</th>
          <th class="number wide">Log index</th>
          <th class="number" title="Entries that the slowest replica has yet to store">
            Lag
          </th>
          <th>State</th>
        </tr>
      </thead>
      <tbody>{groupsOf(cluster).map(row)}</tbody>
    </table>
  );
}
