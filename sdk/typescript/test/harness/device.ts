import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, inject, onTestFinished } from "vitest";
import { signToken } from "../../../../examples/backend/server.mjs";
import { memoryStore, open, parseJson } from "../../src/index.js";

export const cluster = inject("cluster");

export const tokenOf = (sub, claims = {}) => signToken(cluster.secret, { sub, spaces: ["*"], ...claims });

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "synod-client-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

export async function device(space, options = {}) {
  const opened = await open({
    urls: cluster.urls,
    space,
    token: () => tokenOf("ana"),
    store: memoryStore(),
    backoffMs: 5,
    ...options,
  });
  onTestFinished(() => opened.close());
  return opened;
}

export const upToDate = (space) => expect.poll(() => space.status()).toBe("up_to_date");

/** Syncs once. A loaded machine may hold an election, which is no fault of the client's. */
export const synced = (space) => expect.poll(() => space.sync().then(() => true)).toBe(true);

export const recordsOf = (space, collection) =>
  Object.fromEntries(space.list(collection).map(({ entity, fields }) => [entity, fields]));

/** Reads from the server with no client in between. */
export async function read(path) {
  let body: unknown;
  await expect
    .poll(async () => {
      const response = await fetch(`${cluster.urls[0]}/v1/spaces/${path}`, {
        headers: { Authorization: `Bearer ${cluster.admin}` },
      });
      body = parseJson(await response.text());
      return response.status;
    })
    .toBe(200);
  return body;
}

/** A seeded generator (mulberry32) of numbers from 0 to 1. */
export function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}
