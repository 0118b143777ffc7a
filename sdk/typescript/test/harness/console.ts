import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type { Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { withChromium } from "./profiles.js";

/** Starts Chromium for a test file. A test fails if its page throws, breaks the policy or calls another origin. */
export function withConsole() {
  const newProfile = withChromium();
  return async function openConsole(url: string, token?: string, path: string[] = []) {
    const page = await (await newProfile()).newPage();
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(`threw ${error.stack}`));
    page.on("dialog", (dialog) => faults.push(`opened a dialog: ${dialog.message()}`));
    page.on("request", (request) => {
      const address = request.url();
      if (!address.startsWith(`${url}/`) || (token && address.includes(token))) faults.push(`asked for ${address}`);
    });
    await page.exposeFunction("violated", (directive: string) => faults.push(`violated ${directive}`));
    await page.addInitScript(`addEventListener("securitypolicyviolation", (e) => violated(e.violatedDirective))`);
    onTestFinished(() => expect(faults).toEqual([]));
    await page.goto(`${url}/console${fragment(path)}`);
    if (token) await getIn(page, token);
    return page;
  };
}

const encode = (path: string[]) => path.map(encodeURIComponent).join("/");
const fragment = (path: string[]) => `#/${encode(path)}`;

export const go = (page: Page, ...path: string[]) => page.goto(page.url().replace(/#.*/, fragment(path)));

export async function signIn(page: Page, token: string) {
  await page.getByLabel("Admin token").fill(token);
  await page.keyboard.press("Enter");
}

/** The form checks a token once, and on a starved machine that request can time out. */
async function getIn(page: Page, token: string) {
  await signIn(page, token);
  const shows = (name: string) => page.getByRole("button", { name }).isVisible();
  await expect
    .poll(async () => {
      if (await shows("Sign in")) await page.keyboard.press("Enter");
      return shows("Sign out");
    })
    .toBe(true);
}

export const follow = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).click();

export const rowNames = (page: Page, table: string) =>
  page.getByRole("table", { name: table }).locator("tbody th").allTextContents();

/** Calls one space, and returns the text of the reply, in which no number is rounded. */
export function spaceAt({ urls, admin }, space: string, token = admin) {
  let calls = 0;
  const call = async (method: string, path: string[], body?: string) => {
    const headers = { Authorization: `Bearer ${token}`, "Idempotency-Key": `${token.slice(-8)}-${calls++}` };
    for (let attempt = 1; ; attempt++) {
      const reply = await fetch(`${urls[0]}/v1/spaces/${encode([space, ...path])}`, { method, headers, body });
      const text = await reply.text();
      if (reply.ok) return text;
      // A busy machine can cause an election, or fill a queue.
      if (attempt === 300 || (reply.status < 503 && reply.status !== 429)) throw new Error(text);
      await pause(100);
    }
  };
  const push = (...mutations: string[]) => call("POST", ["push"], `{"mutations": [${mutations}]}`);
  return {
    call,
    put: (collection: string, entity: string, fields: string) => call("PUT", ["records", collection, entity], fields),
    get: (collection: string, entity: string) => call("GET", ["records", collection, entity]),
    /** A new replica's edit of version 1. Values are JSON text, or undefined to unset. */
    edit(replica: string, collection: string, entity: string, values: Record<string, string | undefined>) {
      const operations = Object.entries(values).map(
        ([field, value]) =>
          `{"field": ${JSON.stringify(field)}, "op": ${value ? `"set", "value": ${value}` : '"unset"'}}`,
      );
      const rest = JSON.stringify({ id: `${replica}-1`, replica, sequence: 1, collection, entity, base_version: 1 });
      return push(`{"kind": "update", "operations": [${operations}], ${rest.slice(1)}`);
    },
    /** Makes a commit for each id. */
    createAll(replica: string, collection: string, entities: string[]) {
      const create = (entity: string, i: number) =>
        JSON.stringify({ id: `${replica}-${i}`, replica, sequence: i + 1, collection, entity, kind: "create" });
      return push(...entities.map(create));
    },
  };
}

/** Checks that the page fits a phone. SCREENSHOTS names a folder to put pictures of it in. */
export async function review(page: Page, name: string) {
  const folder = process.env.SCREENSHOTS;
  const picture = (look: string) => folder && page.screenshot({ path: join(folder, `console-${name}-${look}.png`) });
  await page.setViewportSize({ width: 375, height: 800 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);
  await picture("narrow");
  await page.setViewportSize({ width: 1280, height: 800 });
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await picture(colorScheme);
  }
}
