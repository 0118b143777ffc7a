import { member } from "@sdk/json";
import { count } from "../format";
import type { Activity, Cluster, Shard } from "../wire";
import { isDead } from "./health";

// A follower of a busy shard is always an entry or two behind.
const nearEntries = 8;

export interface Replica {
  readonly role: "leader" | "follower" | "learner";
  readonly down: boolean;
  /** Set if it is behind by enough to mention. */
  readonly behind?: number;
  readonly description: string;
}

/** A deposed leader may still claim a shard, so only the word of the one in the status counts. */
export function leadOf(shard: Shard, activity?: Activity) {
  return activity?.nodes.find(({ name }) => name === shard.leader)?.leads.find((lead) => lead.shard === shard.id);
}

export function replicaOf(cluster: Cluster, shard: Shard, node: string, activity?: Activity): Replica | undefined {
  if (!shard.voters.includes(node) && !shard.learners.includes(node)) return undefined;
  const role = shard.leader === node ? "leader" : shard.voters.includes(node) ? "follower" : "learner";
  const down = isDead(cluster, node);
  const lag = member(leadOf(shard, activity)?.lag, node);
  const words = [role, down && "down", lag && `${count(lag, "entry", "entries")} behind`, lag === 0 && "up to date"];
  const behind = lag && (down || lag > nearEntries) ? lag : undefined;
  return { role, down, behind, description: words.filter(Boolean).join(", ") };
}

export const classesOf = ({ role, down, behind }: Replica) =>
  ["chip", role, down && "down", behind && "behind"].filter(Boolean).join(" ");
