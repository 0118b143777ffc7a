import { startCluster } from "./cluster.mjs";

/** One cluster serves all tests, each in spaces of its own. */
export default async function setup(project) {
  const { stop, faults: _, ...cluster } = await startCluster();
  project.provide("cluster", cluster);
  return stop;
}
