// Turns the nodes' counters into rates and percentiles.
import { useApi } from "../api";
import { type Load, useLoad } from "../load";
import type { Activity, NodeActivity } from "../wire";

export const windowMs = 120_000;

/** What one node did between two readings. */
export interface Interval {
  readonly node: string;
  /** For each second. */
  readonly requests: number;
  readonly failures: number;
  readonly timed: number;
  readonly latency: NodeActivity["latency"];
}

export interface Sample {
  readonly at: number;
  readonly intervals: readonly Interval[];
}

export interface Traffic {
  readonly latest: Activity;
  readonly samples: readonly Sample[];
}

export function useTraffic(): Load<Traffic> {
  const api = useApi();
  const read = async (signal: AbortSignal, last?: Traffic): Promise<Traffic> => {
    const latest = await api.send<Activity>({ path: "/v1/cluster/activity", signal });
    if (!last) return { latest, samples: [] };
    const at = Date.now();
    const intervals = latest.nodes.flatMap((node) => since(last.latest, node));
    return { latest, samples: [...last.samples.filter((sample) => at - sample.at < windowMs), { at, intervals }] };
  };
  return useLoad("traffic", read, { everyMs: 1000 });
}

/** Gives nothing for a node that was away, or whose counters have started again. */
function since(earlier: Activity, now: NodeActivity): Interval[] {
  const then = earlier.nodes.find(({ name }) => name === now.name);
  const seconds = then ? (Date.parse(now.time) - Date.parse(then.time)) / 1000 : 0;
  if (!then || seconds <= 0 || now.requests < then.requests) return [];
  return [
    {
      node: now.name,
      requests: (now.requests - then.requests) / seconds,
      failures: Math.max(0, now.failures - then.failures) / seconds,
      timed: now.timed - then.timed,
      latency: now.latency.map(({ seconds, count }, i) => ({ seconds, count: count - (then.latency[i]?.count ?? 0) })),
    },
  ];
}

export function sum(intervals: readonly Interval[], part: (interval: Interval) => number): number {
  return intervals.reduce((total, interval) => total + part(interval), 0);
}

/** Estimates the seconds within which a share of the requests was answered, as Prometheus would. */
export function percentile(intervals: readonly Interval[], share: number): number | undefined {
  const rank = share * sum(intervals, ({ timed }) => timed);
  if (rank <= 0) return undefined;
  let below = { seconds: 0, count: 0 };
  for (const [i, { seconds }] of (intervals[0]?.latency ?? []).entries()) {
    const count = sum(intervals, ({ latency }) => latency[i]?.count ?? 0);
    if (count >= rank)
      return below.seconds + ((seconds - below.seconds) * (rank - below.count)) / (count - below.count);
    below = { seconds, count };
  }
  return below.seconds;
}
