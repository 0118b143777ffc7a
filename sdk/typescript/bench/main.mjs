// Times the built client against three real nodes, with each kind of store. Chromium is used if it is found.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import * as client from "../dist/index.js";
import { fileStore } from "../dist/node.js";
import { findChromium, launchChromium } from "../test/harness/chromium.mjs";
import { startCluster } from "../test/harness/cluster.mjs";
import { measure } from "./workloads.mjs";

const writes = Number(process.env.WRITES ?? 10_000);
const records = Number(process.env.RECORDS ?? 100_000);

async function fill({ urls, admin }) {
  for (let first = 0; first < records; first += 1000) {
    const mutations = Array.from({ length: Math.min(1000, records - first) }, (_, i) => {
      const n = first + i;
      const fields = { title: `Record number ${n}`, done: false, n, text: "x".repeat(100) };
      const operations = Object.entries(fields).map(([field, value]) => ({ op: "set", field, value }));
      return {
        id: `m${n}`,
        replica: "fill",
        sequence: n + 1,
        collection: "notes",
        entity: `r${n}`,
        kind: "create",
        operations,
      };
    });
    const request = {
      method: "POST",
      headers: { Authorization: `Bearer ${admin}` },
      body: JSON.stringify({ mutations }),
    };
    const response = await fetch(`${urls[0]}/v1/spaces/full/push`, request);
    const reply = await response.text();
    if (!response.ok) throw new Error(`cannot fill the space: ${reply}`);
  }
}

async function inChromium(settings) {
  const entryPoints = [fileURLToPath(new URL("../dist/index.js", import.meta.url))];
  const { outputFiles } = await build({ entryPoints, bundle: true, globalName: "synod", write: false });
  const site = createServer((_, response) =>
    response.setHeader("Content-Type", "text/html").end(`<script>${outputFiles[0].text}</script>`),
  );
  await once(site.listen(0, "127.0.0.1"), "listening");
  // A profile on disk, since a private one keeps IndexedDB in memory.
  const browser = await launchChromium(join(folder, "profile"));
  try {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${site.address().port}`);
    return await page.evaluate(`(${measure})(synod, synod.indexedDbStore, ${JSON.stringify(settings)})`);
  } finally {
    await browser.close();
    site.close().closeAllConnections();
  }
}

const folder = mkdtempSync(join(tmpdir(), "synod-bench-"));
const cluster = await startCluster();
try {
  console.error(`Filling a space with ${records} records.`);
  await fill(cluster);
  const runs = {
    memory: (settings) => measure(client, client.memoryStore, settings),
    file: (settings) => measure(client, (name) => fileStore(join(folder, name)), settings),
    ...(findChromium() && { IndexedDB: inChromium }),
  };
  const table = {};
  for (const [store, run] of Object.entries(runs)) {
    console.error(`Measuring the ${store} store.`);
    const figures = await run({
      urls: cluster.urls,
      token: cluster.admin,
      full: "full",
      scratch: store,
      writes,
      records,
    });
    for (const [name, ms] of Object.entries(figures))
      table[name] = { ...table[name], [store]: Number(ms.toPrecision(3)) };
  }
  console.log(
    `Milliseconds, for ${writes} writes and ${records} records. ${cpus().length} cores, load ${loadavg()[0]}.`,
  );
  console.table(table);
} finally {
  await cluster.stop();
  rmSync(folder, { recursive: true });
}
