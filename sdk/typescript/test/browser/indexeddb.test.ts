import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { afterAll, expect, test } from "vitest";
import { newId } from "../../src/index.js";
import { cluster, read, tokenOf } from "../harness/device.js";
import { withChromium } from "../harness/profiles.js";
import { startProxy } from "../harness/proxy.js";

const newProfile = withChromium();
const entryPoints = [fileURLToPath(new URL("../../src/index.ts", import.meta.url))];
const { outputFiles } = await build({ entryPoints, bundle: true, globalName: "synod", write: false });
const site = createServer((_, response) =>
  response.setHeader("Content-Type", "text/html").end(`<script>${outputFiles[0].text}</script>`),
);
await once(site.listen(0, "127.0.0.1"), "listening");
afterAll(() => site.close().closeAllConnections());

async function load(page, name, url) {
  await page.goto(`http://127.0.0.1:${site.address().port}`);
  await page.evaluate(
    async ([space, url, token]) => {
      globalThis.space = await synod.open({
        urls: [url],
        space,
        token: () => token,
        store: synod.indexedDbStore("test"),
        backoffMs: 5,
      });
    },
    [name, url, tokenOf("ana")],
  );
  return page;
}

const status = (page) => expect.poll(() => page.evaluate(() => space.status()));
const entities = (page) =>
  expect.poll(() =>
    page.evaluate(() =>
      space
        .list("notes")
        .map(({ entity }) => entity)
        .join(""),
    ),
  );
const create = (page, entity) =>
  page.evaluate((entity) => space.create("notes", entity, { n: 9007199254740993n }), entity);
const commitsOf = async (name) => (await read(`${name}/pull?cursor=0`)).commits;

test("an offline edit survives a reload, and goes out on reconnecting", async () => {
  const [name, proxy] = [newId(), await startProxy(cluster.urls[0], () => "drop request")];
  const page = await load(await (await newProfile()).newPage(), name, proxy.url);
  await create(page, "a");
  await load(page, name, proxy.url);
  await entities(page).toBe("a");
  await status(page).toBe("offline");
  proxy.fault = () => undefined;
  await status(page).toBe("up_to_date");
  expect((await read(`${name}/records/notes/a`)).fields).toEqual({ n: 9007199254740993n });
});

test("two tabs write offline, the sender closes, and every write arrives once", async () => {
  const [name, proxy, profile] = [newId(), await startProxy(cluster.urls[0], () => "drop request"), await newProfile()];
  const first = await load(await profile.newPage(), name, proxy.url);
  const second = await load(await profile.newPage(), name, proxy.url);
  await Promise.all([create(first, "a"), create(second, "b"), create(first, "c"), create(second, "d")]);
  for (const tab of [first, second]) await entities(tab).toBe("abcd");
  await status(second).toBe("offline");
  await first.close();
  proxy.fault = () => undefined;
  await status(second).toBe("up_to_date");

  const third = await load(await profile.newPage(), name, proxy.url);
  await create(third, "e");
  await expect.poll(() => third.evaluate(() => space.sync().then(() => space.pendingCount()))).toBe(0);
  await status(third).toBe("up_to_date");
  const commits = await commitsOf(name);
  expect(commits.map(({ changes }) => changes[0].record.entity).sort()).toEqual([..."abcde"]);
  expect(new Set(commits.map(({ provenance }) => provenance.replica)).size).toBe(1);
});

test("a tab keeps up when another rewrites the log", async () => {
  const [name, profile] = [newId(), await newProfile()];
  const first = await load(await profile.newPage(), name, cluster.urls[0]);
  const second = await load(await profile.newPage(), name, cluster.urls[0]);
  await create(first, "a");
  await first.evaluate(() => space.create("notes", "large", { text: "x".repeat(5 << 20) }));
  await expect.poll(() => second.evaluate(() => space.failed().length)).toBe(1);
  await first.evaluate(() => space.discard(space.failed()[0]));
  await create(second, "b");
  for (const tab of [first, second]) await entities(tab).toBe("ab");
  expect(await second.evaluate(() => space.failed())).toEqual([]);
});

test("a database of a newer format is refused", async () => {
  const page = await load(await (await newProfile()).newPage(), newId(), cluster.urls[0]);
  const code = await page.evaluate(async () => {
    await new Promise((resolve) => Object.assign(indexedDB.open("newer", 99), { onsuccess: resolve }));
    return synod
      .indexedDbStore("newer")
      .open()
      .catch((error) => error.code);
  });
  expect(code).toBe("store_too_new");
});
