// The JSON that the client has no use for, and so no types of.
import type { Json, JsonObject } from "@sdk/json";
import type { Candidate, Conflict, FeedChange, WireRecord } from "@sdk/wire";

export interface Cluster {
  readonly restoring?: boolean;
  readonly nodes: readonly Member[];
  readonly shards: readonly Shard[];
  readonly directory: Shard;
}

export interface Member {
  readonly name: string;
  readonly state: "alive" | "dead" | "draining";
  readonly zone?: string;
  readonly peer?: string;
}

export interface Shard {
  readonly id: number;
  readonly leader: string;
  readonly voters: readonly string[];
  readonly learners: readonly string[];
  readonly moving: boolean;
}

export interface Activity {
  readonly node: string;
  readonly nodes: readonly NodeActivity[];
}

export interface NodeActivity {
  readonly name: string;
  readonly time: string;
  readonly requests: number;
  readonly failures: number;
  readonly timed: number;
  readonly latency: readonly { readonly seconds: number; readonly count: number }[];
  readonly leads: readonly Lead[];
}

export interface Lead {
  readonly shard: number;
  readonly index: number;
  readonly lag: Readonly<Record<string, number>>;
}

export interface Paged {
  readonly next?: string;
}

export interface Spaces extends Paged {
  readonly spaces: readonly { readonly name: string; readonly commit: number }[];
}

export interface Summary extends Paged {
  readonly epoch: number;
  readonly commit: number;
  readonly pruned: number;
  readonly collections: readonly string[];
}

export interface Provenance {
  readonly mutation_id: string;
  readonly actor: string;
  readonly replica?: string;
  readonly integration?: string;
}

export interface StoredRecord extends WireRecord {
  readonly fields: JsonObject;
  readonly field_versions: Readonly<Record<string, number>>;
  readonly origins?: Readonly<Record<string, Provenance>>;
}

export interface Side extends Candidate {
  readonly base_version: number;
}

export interface Group extends Conflict {
  readonly candidates: readonly Side[];
}

export type Change = FeedChange | { kind: "command"; name: string };

export interface Commit {
  readonly commit: number;
  readonly time: string;
  readonly provenance: Provenance;
  readonly changes: readonly Change[];
}

export interface Command {
  readonly name: string;
  readonly capabilities: readonly string[];
}

export interface Projection {
  readonly capability: string;
  readonly state_revision: number;
  readonly snapshot?: Json;
}

export interface Envelope {
  readonly result?: Json;
}

export interface App {
  readonly version: number;
  readonly files: Readonly<Record<string, string>>;
}
