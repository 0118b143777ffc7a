import { useState } from "preact/hooks";
import { count, perSecond, roughly } from "../format";
import type { Tone } from "../parts/notices";
import { Name } from "../parts/values";
import type { Cluster, Member } from "../wire";
import { groupsOf, shardName } from "./health";
import { classesOf, replicaOf } from "./replica";
import type { Traffic } from "./samples";

const maxRoomyShards = 16;
const tones: Record<Member["state"], Tone> = { alive: "good", draining: "warn", dead: "bad" };

/** Each node with the replicas that it holds. Pointing at one picks out its shard on every node. */
export function NodeMap({ cluster, traffic }: { cluster: Cluster; traffic?: Traffic }) {
  const [picked, pick] = useState<number>();
  const card = ({ name, state, zone, peer }: Member) => {
    const held = groupsOf(cluster).flatMap((shard) => {
      const replica = replicaOf(cluster, shard, name, traffic?.latest);
      return replica ? [{ shard, replica }] : [];
    });
    const rate = traffic?.samples.at(-1)?.intervals.find(({ node }) => node === name)?.requests;
    // Gossip takes some seconds to call a node dead.
    const silent = state === "alive" && traffic?.latest.nodes.every((node) => node.name !== name);
    const facts = [
      `Leads ${held.filter(({ replica }) => replica.role === "leader").length} of ${held.length}`,
      rate !== undefined && `${perSecond(rate)} requests/s`,
    ];
    return (
      <section key={name} class={`card node ${state}`} aria-label={`Node ${name}`}>
        <div class="heading">
          <h3>
            <Name>{name}</Name>
          </h3>
          <span class="quiet">{[zone, peer].filter(Boolean).join(" · ")}</span>
          <span class={`pill ${silent ? "warn" : tones[state]}`}>{silent ? "not answering" : state}</span>
        </div>
        <ul class="chips">
          {held.map(({ shard, replica }) => (
            <li
              key={shard.id}
              class={`${classesOf(replica)}${shard.moving ? " moving" : ""}${picked === shard.id ? " picked" : ""}`}
              title={`${shardName(shard)}: ${replica.description}${shard.moving ? ", moving" : ""}`}
              onPointerEnter={() => pick(shard.id)}
              onPointerLeave={() => pick(undefined)}
            >
              {shard.id < 0 ? "dir" : shard.id}
              {replica.behind && <small>−{roughly(replica.behind)}</small>}
            </li>
          ))}
        </ul>
        <p class="quiet">{held.length > 0 ? facts.filter(Boolean).join(" · ") : "Holds no replicas"}</p>
      </section>
    );
  };
  const moves = groupsOf(cluster).filter(({ moving }) => moving).length;
  return (
    <>
      <div class={cluster.shards.length > maxRoomyShards ? "nodes dense" : "nodes"}>{cluster.nodes.map(card)}</div>
      <ul class="legend row quiet" aria-label="Legend">
        {Object.entries(legend).map(([look, meaning]) => (
          <li key={look}>
            <span class={`chip ${look}`} /> {meaning}
            {look === "moving" && moves > 0 && ` (${count(moves, "shard")})`}
          </li>
        ))}
      </ul>
    </>
  );
}

const legend = {
  leader: "Leader",
  follower: "Follower",
  learner: "Learner",
  behind: "Entries behind",
  moving: "Moving",
};
