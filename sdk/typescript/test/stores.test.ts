import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { memoryStore, parseJson, stringifyJson } from "../src/index.js";
import { fileStore } from "../src/node.js";
import { device, recordsOf, scratchFolder } from "./harness/device.js";

const offline = (store, name = "s") => device(name, { store, live: false });

async function fileWith(...entities) {
  const path = join(scratchFolder(), "store");
  const space = await offline(fileStore(path));
  for (const entity of entities) await space.create("notes", entity, {});
  await space.close();
  return path;
}

test("a torn last line is dropped, and the file goes on", async () => {
  const path = await fileWith("a");
  appendFileSync(path, '0123456789ab["outbox","x",{"id"');
  const space = await offline(fileStore(path));
  await space.create("notes", "b", {});
  await space.close();
  expect(recordsOf(await offline(fileStore(path)), "notes")).toEqual({ a: {}, b: {} });
});

test.each([
  ["store_damaged", (text) => text.replace('"entity":"a"', '"entity":"z"')],
  ["store_damaged", () => "someone else's file"],
  ["store_too_new", (text) => text.replace("store 1", "store 2")],
])("a file is refused as %s, and left as it is", async (code, spoil) => {
  const path = await fileWith("a", "b");
  const spoiled = spoil(readFileSync(path, "utf8"));
  writeFileSync(path, spoiled);
  await expect(offline(fileStore(path))).rejects.toMatchObject({ code });
  expect(readFileSync(path, "utf8")).toBe(spoiled);
});

test("a file serves one space, and one opener at a time", async () => {
  const path = await fileWith();
  await expect(offline(fileStore(path), "other")).rejects.toMatchObject({ code: "wrong_space" });
  await offline(fileStore(path));
  await expect(offline(fileStore(path))).rejects.toMatchObject({ code: "store_in_use" });
});

test("a file sheds its garbage, and keeps the outbox in order", async () => {
  const path = await fileWith("a", "b");
  const refuse = async (url) => {
    if (url.includes("/receipts/")) return Response.json({ status: 404, code: "not_found" }, { status: 404 });
    return url.endsWith("/push") ? new Response("", { status: 413 }) : Response.json({ cursor: "c" });
  };
  const space = await device("s", { store: fileStore(path), live: false, fetch: refuse });
  await space.create("notes", "large", { text: "x".repeat(2 << 20) });
  await space.sync();
  await Promise.all([
    space.create("notes", "d", {}),
    space.create("notes", "c", {}),
    ...space.failed().map((write) => space.discard(write)),
  ]);
  await space.close();
  expect(statSync(path).size).toBeLessThan(2000);
  expect((await offline(fileStore(path))).pending().map(({ entity }) => entity)).toEqual(["d", "c"]);
});

/** A memory store that calls `spy` with what is about to be added. */
function spiedStore(spy) {
  const store = memoryStore();
  return {
    async open() {
      const log = await store.open();
      const exchange = (fromStart, step) =>
        log.exchange(fromStart, (unseen) => {
          const added = step(unseen);
          if (added) spy(added);
          return added;
        });
      return { ...log, exchange };
    },
  };
}

test("a write that cannot be stored is neither shown nor queued", async () => {
  let full = false;
  const space = await offline(
    spiedStore(() => {
      if (full) throw new Error("quota exceeded");
    }),
  );
  await space.create("notes", "a", { n: 1 });
  full = true;
  await expect(space.update("notes", "a", { n: 2 })).rejects.toMatchObject({ code: "store_failed" });
  expect([space.get("notes", "a"), space.pendingCount()]).toEqual([{ n: 1 }, 1]);
});

test("a write stores as much behind 5,000 others as behind one", async () => {
  const sizes = [];
  const space = await offline(spiedStore(({ texts }) => sizes.push(texts.join("").length)));
  await space.create("notes", "a", {});
  await space.update("notes", "a", { n: 1 });
  await Promise.all(Array.from({ length: 5000 }, (_, n) => space.update("notes", "a", { n })));
  await space.update("notes", "a", { n: 1 });
  expect(sizes[4]).toBe(sizes[2]);
});

test("values stay exact, and what JSON cannot hold is refused", async () => {
  const text = '{"__proto__":[-9007199254740993,0.30000000000000004],"isLosslessNumber":true}';
  expect(stringifyJson(parseJson(text))).toBe(text);
  expect(parseJson("1.000000000000000000001e21")).toBe(10n ** 21n + 1n);
  const space = await offline(memoryStore());
  for (const value of [Number.NaN, new Date(), [undefined]])
    await expect(space.create("notes", "a", { value })).rejects.toThrow(TypeError);
});
