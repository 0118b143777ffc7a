import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { newId } from "../src/index.js";
import { clientVersion } from "../src/transport.js";
import { cluster, scratchFolder, tokenOf } from "./harness/device.js";

const sdk = fileURLToPath(new URL("..", import.meta.url));
const manifest = JSON.parse(readFileSync(join(sdk, "package.json"), "utf8"));

const program = `
import { open } from "@synod/client";
import { fileStore } from "@synod/client/node";
const [url, token, name] = process.argv.slice(2);
const space = await open({ urls: [url], space: name, token: () => token, store: fileStore("notes.synod") });
await space.create("notes", "n1", { title: "Hello" });
await new Promise((resolve) => space.on("change", () => space.status() === "up_to_date" && resolve()));
console.log(space.get("notes", "n1").title);
await space.close();
`;

const typed = `
import { indexedDbStore, open } from "@synod/client";
import { useProjection, useRecords } from "@synod/client/react";
interface Note { title: string; due?: string }
const space = await open<{ notes: Note }>({ urls: [], space: "s", token: () => "", store: indexedDbStore("s") });
export const title: string | undefined = useRecords(space, "notes")[0]?.fields.title;
export const gold: number | undefined = useProjection(space, "economy")?.balances[0]?.amount;
await space.update("notes", "n", { due: undefined });
// @ts-expect-error
await space.update("notes", "n", { title: 1 });
// @ts-expect-error
space.list("tasks");
`;

test("the tarball works in a fresh project: in Node, with its types, and in a bundle under 25 KB", async () => {
  const cwd = scratchFolder();
  const run = (command, ...args) =>
    promisify(execFile)(command, args, { cwd }).then(
      ({ stdout }) => stdout,
      (error) => expect.fail(error.stdout + error.stderr),
    );
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  // The dependencies are packed too, from where npm ci put them, so that the install needs no network.
  const pack = async (...args) => (await run("npm", "pack", "--silent", ...args)).trim().split("\n");
  const tarballs = [
    ...(await pack(sdk)),
    ...(await pack(
      "--ignore-scripts",
      ...Object.keys(manifest.dependencies).map((name) => join(sdk, "node_modules", name)),
    )),
  ];
  write("package.json", '{"type": "module"}');
  await run("npm", "install", "--offline", "--no-audit", "--no-fund", "--legacy-peer-deps", ...tarballs);

  write("program.js", program);
  expect(await run(process.execPath, "program.js", cluster.urls[0], tokenOf("ana"), newId())).toBe("Hello\n");

  write("typed.ts", typed);
  mkdirSync(join(cwd, "node_modules/@types"));
  symlinkSync(join(sdk, "node_modules/@types/react"), join(cwd, "node_modules/@types/react"));
  await run(
    join(sdk, "node_modules/.bin/tsc"),
    "--strict",
    "--noEmit",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "typed.ts",
  );

  const stdin = { contents: 'export * from "@synod/client"; export * from "@synod/client/react";', resolveDir: cwd };
  const { outputFiles } = await build({
    stdin,
    bundle: true,
    minify: true,
    format: "esm",
    external: ["react"],
    write: false,
  });
  const bytes = gzipSync(outputFiles[0].contents).length;
  console.log(`The browser bundle has ${bytes} bytes, gzipped.`);
  expect(bytes).toBeLessThan(25_000);
  write("bundle.js", outputFiles[0].text);
  symlinkSync(join(sdk, "node_modules/react"), join(cwd, "node_modules/react"));
  write("bundled.js", program.replace('"@synod/client"', '"./bundle.js"').replace("notes.synod", "bundled.synod"));
  expect(await run(process.execPath, "bundled.js", cluster.urls[0], tokenOf("ana"), newId())).toBe("Hello\n");
});

test("the client names the package's version, and the lock file no registry", () => {
  expect(clientVersion).toBe(`typescript/${manifest.version}`);
  expect(readFileSync(join(sdk, "package-lock.json"), "utf8")).not.toContain('"resolved"');
});
