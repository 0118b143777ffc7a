// Faults that users of similar systems have met, against real nodes.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { memoryStore, newId } from "../src/index.js";
import { startCluster, synod } from "./harness/cluster.mjs";
import { cluster, device, read, recordsOf, scratchFolder, synced, tokenOf, upToDate } from "./harness/device.js";
import { startProxy } from "./harness/proxy.js";

const reasons = (space) => space.failed().map(({ entity, reason }) => `${entity} ${reason}`);

test("a lost reply does not make a purchase count twice", async () => {
  const fates = ["drop reply", "cut reply"];
  const proxies = await Promise.all(cluster.urls.map((url) => startProxy(url, () => fates.shift())));
  const space = await device(newId(), { urls: proxies.map(({ url }) => url), live: false, attempts: 50 });
  const outcome = await space.game.purchase({ offer: "potion_pack", expected_cost: { gold: 100 } });
  expect(outcome.kind).toBe("done");
  expect(space.projections.get("economy").snapshot.balances).toContainEqual({ currency: "gold", amount: 900 });
});

test("a denied write does not block later ones", async () => {
  const space = await device(newId());
  await space.create("tasks", "first", { title: "good" });
  await space.create("tasks", "invalid", { title: 7 });
  await space.create("locked", "forbidden", {});
  await space.create("tasks", "..", {});
  await space.create("tasks", "last", { title: "good", n: 2n ** 70n + 1n });
  await upToDate(space);
  expect(reasons(space)).toEqual(["invalid invalid_entity_state", "forbidden forbidden", ".. invalid_mutation"]);
  expect(recordsOf(space, "tasks")).toEqual({ first: { title: "good" }, last: { title: "good", n: 2n ** 70n + 1n } });
});

test("a backlog of ten times the size limit drains, and reports its one oversize write", async () => {
  const name = newId();
  const space = await device(name, { live: false, views: ["open_tasks"] });
  const text = "x".repeat(512 << 10);
  await Promise.all(
    Array.from({ length: 81 }, (_, i) => space.create("files", `${i}`, { text: i === 40 ? text.repeat(9) : text })),
  );
  await synced(space);
  expect(reasons(space)).toEqual(["40 too_large"]);
  expect((await read(`${name}/records/files/80`)).version).toBe(1);
});

test("writes that are queued when access is revoked stay, and go out when it is back", async () => {
  const [name, store] = [newId(), memoryStore()];
  const before = await device(name, { store, live: false });
  await before.create("notes", "old", {});
  await synced(before);
  await before.create("notes", "new", { text: "mine" });
  await before.close();
  let spaces = ["another"];
  const space = await device(name, { store, token: () => tokenOf("ana", { spaces }) });
  await expect.poll(() => space.status()).toBe("denied");
  expect(recordsOf(space, "notes")).toEqual({ new: { text: "mine" } });
  spaces = [name];
  await upToDate(space);
  expect(recordsOf(space, "notes")).toEqual({ old: {}, new: { text: "mine" } });
});

test("records go with a role, and come back with it", async () => {
  const [name, store] = [newId(), memoryStore()];
  for (const [i, roles] of [["spy"], [], ["spy"]].entries()) {
    const space = await device(name, { store, token: () => tokenOf("ana", { roles }) });
    if (i === 0) await space.create("secrets", "s", {});
    await upToDate(space);
    expect(space.list("secrets")).toHaveLength(roles.length);
    await space.close();
  }
});

test("a record that leaves a view is told apart from one that is deleted", async () => {
  const name = newId();
  const [writer, viewer] = [await device(name), await device(name, { views: ["open_tasks"] })];
  await Promise.all([writer.create("tasks", "a", {}), writer.create("tasks", "b", {})]);
  await expect.poll(() => viewer.list("tasks").length).toBe(2);
  const seen = [];
  viewer.subscribe("tasks", (changes) => seen.push(...changes.map(({ kind, entity }) => `${entity} ${kind}`)));
  await writer.update("tasks", "a", { done: true });
  await writer.delete("tasks", "b");
  await expect.poll(() => seen).toEqual(["a record", "b record", "a left", "b deleted"]);
});

test("a device notices a restore, and takes the lower versions", async () => {
  const [old, restored] = await Promise.all(
    [false, true].map((bare) => startCluster({ nodes: 1, secret: cluster.secret, bare })),
  );
  onTestFinished(() => Promise.all([old.stop(), restored.stop()]));
  const file = join(scratchFolder(), "backup");
  const proxy = await startProxy(old.urls[0]);
  const space = await device("s", { urls: [proxy.url], attempts: 50 });
  const buy = () => space.game.purchase({ offer: "potion_pack", expected_cost: { gold: 100 } });
  await space.create("notes", "n", { text: "kept" });
  await buy();
  await upToDate(space);
  await synod("backup", file, "--url", old.urls[0], "--token-file", old.tokenFile);
  await space.update("notes", "n", { text: "lost" });
  await buy();
  await upToDate(space);

  await synod("restore", file, "--url", restored.urls[0], "--token-file", restored.tokenFile);
  const other = await device("s", { urls: restored.urls });
  for (const entity of "abcde") await other.create("others", entity, {});
  await upToDate(other);
  proxy.target = restored.urls[0];
  proxy.cut();
  await expect.poll(() => space.get("notes", "n")).toEqual({ text: "kept" });
  expect(space.lost()).toEqual([{ collection: "notes", entity: "n", fields: { text: "lost" } }]);
  await expect
    .poll(() => space.projections.get("economy")?.snapshot.balances)
    .toContainEqual({ currency: "gold", amount: 900 });
});

test("the queue drains unprompted after a 503, a half-open connection and a dead node", async () => {
  const fates = ["503", "hang", "drop reply"];
  const proxy = await startProxy(cluster.urls[0], ({ url }) => (url.endsWith("/push") ? fates.shift() : undefined));
  const dead = await startProxy(cluster.urls[0], () => "drop request");
  const name = newId();
  const space = await device(name, { urls: [dead.url, proxy.url], timeoutMs: 1000 });
  await space.create("notes", "n", {});
  await expect.poll(() => space.pendingCount()).toBe(0);
  expect([fates, (await read(`${name}/pull?cursor=0`)).commits.length]).toEqual([[], 1]);
});

test("a proxy that buffers the stream makes the client poll", async () => {
  let polls = 0;
  const proxy = await startProxy(cluster.urls[0], ({ url, headers }) => {
    if (url.includes("wait=")) polls++;
    return headers.accept === "text/event-stream" ? "buffer" : undefined;
  });
  const name = newId();
  const reader = await device(name, { urls: [proxy.url], timeoutMs: 1000 });
  await expect.poll(() => polls).toBeGreaterThan(0);
  await (await device(name)).create("notes", "n", {});
  await expect.poll(() => reader.get("notes", "n")).toEqual({});
});

test("a device whose clock is a day off refreshes its token when the server says so", async () => {
  const tokens = [tokenOf("ana", { exp: 1 }), tokenOf("ana")];
  const space = await device(newId(), { token: () => tokens.shift(), now: () => Date.now() + 86_400_000 });
  await space.create("notes", "n", {});
  await upToDate(space);
  expect(tokens).toEqual([]);
});

test("a Retry-After of years is cut to what a timer can hold", async () => {
  const fetch = async () => new Response("Closed", { status: 503, headers: { "Retry-After": "99999999" } });
  const space = await device(newId(), { fetch, live: false });
  await expect(space.sync()).rejects.toMatchObject({ retryAfterMs: 600_000 });
});

test("a sent command that a newer app no longer declares is of unknown outcome", async () => {
  const [name, store] = [newId(), memoryStore()];
  const proxy = await startProxy(cluster.urls[0], ({ method }) => (method === "POST" ? "drop reply" : undefined));
  const older = await device(name, { store, urls: [proxy.url], live: false, policies: { old: { required: [] } } });
  await older.queue("old");
  await expect.poll(() => older.sync().catch(() => older.pending()[0].sentAt)).toBeDefined();
  await older.close();
  const newer = await device(name, { store, live: false });
  await synced(newer);
  expect([newer.failed(), newer.unknown()]).toMatchObject([[], [{ reason: "undeclared_command" }]]);
});

test("a capability of the greatest size fits its slot", async () => {
  const snapshot = { revision: 1, text: "x".repeat((1 << 20) - '{"text":""}'.length) };
  const fetch = async () => Response.json({ capability: "big", schema: 1, state_revision: 1, snapshot });
  const space = await device(newId(), { fetch, live: false, slots: ["big"] });
  await space.projections.read("big");
  expect(space.projections.get("big").revision).toBe(1);
});
