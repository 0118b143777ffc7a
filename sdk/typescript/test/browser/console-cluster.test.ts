import { expect, onTestFinished, test } from "vitest";
import { startCluster } from "../harness/cluster.mjs";
import { follow, go, review, rowNames, spaceAt, withConsole } from "../harness/console.js";

const openConsole = withConsole();

// Each wait has its own bound, and names itself when it fails. This one must outlast their sum on a slow machine.
const timeout = 900_000;

test("a new cluster says what to do next, and the map follows its nodes down and up", { timeout }, async () => {
  const cluster = await startCluster({ bare: true });
  onTestFinished(cluster.stop);
  const page = await openConsole(cluster.urls[0], cluster.admin);
  const health = () => page.getByLabel("Health").textContent();
  const node = (name: string) => page.getByRole("region", { name: `Node ${name}` });
  await expect.poll(health).toBe("Healthy");
  expect(await rowNames(page, "Shards")).toEqual([0, 1, 2, 3, 4, 5].map((id) => `Shard ${id}`).concat("Directory"));
  await expect
    .poll(() =>
      page
        .locator(".node")
        .getByTitle(/: leader$/)
        .count(),
    )
    .toBe(7);
  await review(page, "cluster-empty");

  for (const [path, words] of [
    ["spaces", "No spaces yet"],
    ["app", "No app is deployed"],
    ["spaces/demo/records", "No records in this space"],
    ["spaces/demo/conflicts", "No open conflicts"],
    ["spaces/demo/player", "The app has no commands"],
    ["nowhere", "There is no such page"],
    ["spaces/demo/feed", "Waiting for commits"],
  ]) {
    await go(page, ...path.split("/"));
    await page.getByRole("heading", { name: words }).waitFor();
    await review(page, `${path.split("/").at(-1)}-empty`);
  }

  // These writes reach n2, and the page is n1's.
  await follow(page, "Cluster");
  await page.getByLabel("Nodes in the charts").selectOption("n2");
  let written = 0;
  // They reach every shard, and so one that n3 does not lead, whose leader will know how far it falls behind.
  const names = [..."abcdefghijklmnop"];
  const spaces = names.map((name) => spaceAt({ ...cluster, urls: cluster.urls.slice(1) }, name));
  const whileWriting = (look: () => Promise<unknown>) =>
    expect.poll(async () => {
      await Promise.all(spaces.map((space) => space.put("notes", `n${written++}`, "{}")));
      return look();
    });
  await whileWriting(() => page.getByRole("figure", { name: "Requests a second" }).textContent()).toMatch(/all [1-9]/);
  await whileWriting(() => page.getByRole("figure", { name: "Latency" }).textContent()).toMatch(/p99 [\d.]+ m?s/);

  cluster.faults.kill("n3");
  await node("n3").getByText("dead").waitFor();
  const behind = node("n3").getByTitle(/follower, down, \d+ entries behind/);
  // On a starved machine, every shard may elect a leader that has never heard from n3.
  const unknown = page.getByRole("row", { name: /^Shard \d.* unknown/ });
  await whileWriting(async () => (await behind.count()) > 0 || (await unknown.count()) === 6).toBe(true);
  await expect.poll(health).toBe("1 node down");
  await review(page, "cluster-node-down");

  cluster.faults.kill("n2");
  await page.getByRole("alert").filter({ hasText: "No leader for 6 of 6 shards" }).waitFor();
  await review(page, "cluster-no-quorum");

  cluster.faults.kill("n1");
  await page.getByRole("alert").filter({ hasText: "The node that serves this page is not answering" }).waitFor();
  await review(page, "cluster-disconnected");

  await go(page, "spaces");
  await expect
    .poll(
      () => {
        // dev restarts only the nodes that it has seen stop.
        cluster.faults.restart();
        return health();
      },
      { interval: 250 },
    )
    .toBe("Healthy");
  await expect.poll(() => rowNames(page, "Spaces")).toEqual(names);
});
