import { execFile, spawn } from "node:child_process";
import { randomBytes, randomInt } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const root = fileURLToPath(new URL("../../../../", import.meta.url));
const binary = process.env.TEST_BINARY ?? join(root, "bin/synod");
const app = `
game: catalog.yaml
collections:
  "*": {}
  tasks:
    schema: {type: object, properties: {title: {type: string}}}
  locked:
    write: 'False'
  secrets:
    read: '"spy" in auth.roles'
views:
  open_tasks: {collection: tasks, where: 'not record.get("done")'}
`;

export const synod = (...args) => promisify(execFile)(binary, args);

/** Real node processes, under `synod dev`. `make build` must have run, unless TEST_BINARY names another build. */
export async function startCluster({ nodes = 3, secret = randomBytes(32).toString("hex"), bare = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "synod-client-"));
  const at = (name) => join(folder, name);
  mkdirSync(at("app"));
  writeFileSync(at("app/app.yaml"), app);
  copyFileSync(join(root, "examples/apps/game/catalog.yaml"), at("app/catalog.yaml"));
  writeFileSync(at("jwt-secret"), secret);
  for (;;) {
    // Below the range that the system hands out. dev checks that they are free.
    const port = randomInt(10_000, 30_000);
    const flags = [
      "--dir",
      at("dev"),
      "--port",
      `${port}`,
      "--nodes",
      `${nodes}`,
      "--jwt-secret-file",
      at("jwt-secret"),
    ];
    const dev = spawn(binary, ["dev", ...flags, ...(bare ? [] : ["--app", at("app")])], {
      stdio: ["pipe", "pipe", "pipe"],
    });
    const ended = once(dev, "close");
    let screen = "";
    const ready = new Promise((resolve) => {
      for (const output of [dev.stdout, dev.stderr]) {
        output.on("data", (text) => {
          screen += text;
          if (screen.includes("Synod is ready")) resolve(true);
        });
      }
    });
    if ((await Promise.race([ready, ended])) === true) {
      const urls = Array.from({ length: nodes }, (_, i) => `http://127.0.0.1:${port + i}`);
      const stop = async () => {
        dev.kill("SIGTERM");
        await ended;
        rmSync(folder, { recursive: true });
      };
      const pidOf = (name) => Number([...screen.matchAll(new RegExp(`\\b${name}\\b.*pid (\\d+)`, "g"))].at(-1)[1]);
      const faults = { kill: (name) => process.kill(pidOf(name), "SIGKILL"), restart: () => dev.stdin.write("\n") };
      const admin = readFileSync(at("dev/token"), "utf8").trim();
      return { urls, secret, secretFile: at("dev/secret"), tokenFile: at("dev/token"), admin, stop, faults };
    }
    if (!screen.includes("address already in use")) throw new Error(`synod dev ended:\n${screen}`);
  }
}
