import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { SynodError } from "../error.js";
import { newId } from "../id.js";

// Tells this process from an earlier one with its id, as every start in a container has.
const startedAt = Math.round(Date.now() / 1000 - process.uptime());

/**
 * Keeps two spaces from writing one file, and returns the function that lets go. Node has no
 * flock, so each contender leaves its claim in a folder and then looks for a living rival. Two
 * may both give up, but two never both win, and a crash leaves nothing to clean up by hand.
 */
export async function lockFile(path: string): Promise<() => Promise<void>> {
  const folder = `${path}.lock`;
  const claim = `${process.pid}_${startedAt}_${newId()}`;
  const unlock = () => rm(join(folder, claim), { force: true });
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, claim), "");
  for (const rival of await readdir(folder)) {
    if (rival === claim) continue;
    const [pid = 0, started = 0] = rival.split("_").map(Number);
    if (pid === process.pid ? Math.abs(started - startedAt) <= 1 : isRunning(pid)) {
      await unlock();
      throw new SynodError("store_in_use", `process ${pid} has ${path} open`);
    }
    await rm(join(folder, rival), { force: true });
  }
  return unlock;
}

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
