import { useState } from "preact/hooks";
import { duration, perSecond } from "../format";
import type { Member } from "../wire";
import { Chart } from "./chart";
import { type Interval, percentile, type Sample, sum } from "./samples";

export function TrafficCharts({ nodes, samples }: { nodes: readonly Member[]; samples: readonly Sample[] }) {
  const [chosen, choose] = useState("");
  const only = nodes.some(({ name }) => name === chosen) ? chosen : "";
  const times = samples.map(({ at }) => at);
  const each = (measure: (intervals: readonly Interval[]) => number | undefined) =>
    samples.map((sample) => {
      const intervals = sample.intervals.filter(({ node }) => !only || node === only);
      return intervals.length > 0 ? measure(intervals) : undefined;
    });
  return (
    <section class="stack">
      <div class="heading">
        <h2>Traffic</h2>
        <select aria-label="Nodes in the charts" value={only} onChange={(event) => choose(event.currentTarget.value)}>
          <option value="">All nodes</option>
          {nodes.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </div>
      <div class="columns">
        <Chart
          title="Requests a second"
          times={times}
          floor={10}
          format={perSecond}
          series={[
            { name: "all", colour: "accent", values: each((all) => sum(all, ({ requests }) => requests)) },
            { name: "failed", colour: "bad", values: each((all) => sum(all, ({ failures }) => failures)) },
          ]}
        />
        <Chart
          title="Latency"
          times={times}
          floor={0.001}
          format={duration}
          series={[
            { name: "median", colour: "accent", values: each((all) => percentile(all, 0.5)) },
            { name: "p99", colour: "second", values: each((all) => percentile(all, 0.99)) },
          ]}
        />
      </div>
    </section>
  );
}
