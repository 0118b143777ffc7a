// Starts a three-node cluster and one example's backend: node run.mjs todo|game [PORT]
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { startBackend } from "./server.mjs";

const examples = { todo: { app: "examples/todo/app", port: 7410 }, game: { app: "examples/apps/game", port: 7420 } };
const [example, portText] = process.argv.slice(2);
if (!Object.hasOwn(examples, example)) {
  console.error("usage: node run.mjs todo|game [PORT]");
  process.exit(2);
}
process.chdir(fileURLToPath(new URL("../..", import.meta.url)));
const port = Number(portText ?? examples[example].port);
const folder = `.synod/example-${example}`;
const secretFile = `${folder}/jwt-secret`;
mkdirSync(folder, { recursive: true });
if (!existsSync(secretFile)) writeFileSync(secretFile, randomBytes(32).toString("hex"), { mode: 0o600 });

const urls = [1, 2, 3].map((node) => `http://127.0.0.1:${port + node}`);
const backend = await startBackend({ example, urls, port, secret: readFileSync(secretFile, "utf8").trim() });
const flags = [
  "--dir",
  `${folder}/cluster`,
  "--port",
  `${port + 1}`,
  "--app",
  examples[example].app,
  "--jwt-secret-file",
  secretFile,
];
const cluster = spawn("bin/synod", ["dev", ...flags], { stdio: ["ignore", "pipe", "inherit"] });
createInterface(cluster.stdout).on("line", (line) => {
  if (line.includes("Synod is ready"))
    console.log(`\nOpen ${backend.url}\nCtrl-C stops it, and the data stays in ${folder}.`);
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => cluster.kill("SIGTERM"));
cluster.on("exit", (code) => process.exit(code ?? 1));
