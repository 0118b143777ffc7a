import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { signToken } from "../../../../examples/backend/server.mjs";
import { synod } from "../harness/cluster.mjs";
import { review, signIn, withConsole } from "../harness/console.js";
import { cluster, tokenOf } from "../harness/device.js";
import { startProxy } from "../harness/proxy.js";

const openConsole = withConsole();

const signed = async (...flags: string[]) =>
  (await synod("token", "--secret-file", cluster.secretFile, "--actor", "olga", ...flags)).stdout.trim();

test("signing in says what is wrong with a token, and then goes to the page that was asked for", async () => {
  const page = await openConsole(cluster.urls[0], undefined, ["app"]);
  await review(page, "sign-in");
  for (const [token, words] of [
    ["Zoë’s password", "That is not a token"],
    [tokenOf("ana"), "not an admin's"],
    [signToken("another secret", { sub: "eve", admin: true }), "The cluster refused this token"],
    [await signed("--may", "status"), "not an admin's"],
    [tokenOf("ana", { exp: 1 }), "expired"],
    [tokenOf("ana", { admin: true }), "not an admin's"],
  ]) {
    await signIn(page, token);
    await page.getByRole("alert").filter({ hasText: words }).waitFor();
  }
  await review(page, "sign-in-refused");

  await signIn(page, ` Bearer ${cluster.admin} `);
  await page.getByRole("heading", { name: "App", exact: true }).waitFor();
  await page.reload();
  await page.getByRole("heading", { name: "App", exact: true }).waitFor();
  const stored = () => page.evaluate(() => [Object.values(sessionStorage), localStorage.length, document.cookie]);
  expect(await stored()).toEqual([[cluster.admin], 0, ""]);

  // The tab wakes up with a token that has expired meanwhile.
  await page.evaluate((old) => sessionStorage.setItem(sessionStorage.key(0), old), tokenOf("ana", { exp: 1 }));
  await page.reload();
  await page
    .getByRole("alert")
    .filter({ hasText: /You were signed out: .*expired/ })
    .waitFor();
  await signIn(page, cluster.admin);
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Admin token").waitFor();
  expect(await stored()).toEqual([[], 0, ""]);
});

test("it works behind a proxy that adds a prefix, and shows the app", async () => {
  const proxy = await startProxy(cluster.urls[0], (request) => {
    request.url = request.url.replace(/^\/ops\/synod/, "");
    return undefined;
  });
  const page = await openConsole(`${proxy.url}/ops/synod`, cluster.admin, ["app"]);
  await page.getByRole("region", { name: "app.yaml" }).getByText("game: catalog.yaml").waitFor();
  await page.getByRole("row", { name: "stamina/refill economy, stamina" }).waitFor();
  expect(page.url()).toBe(`${proxy.url}/ops/synod/console/#/app`);
  await review(page, "app");
  await page.getByRole("link", { name: "catalog.yaml" }).press("Enter");
  const catalog = readFileSync(new URL("../../../../examples/apps/game/catalog.yaml", import.meta.url), "utf8");
  expect(await page.getByRole("region", { name: "catalog.yaml" }).textContent()).toBe(catalog);
});

test("a page that the cluster cannot serve says so, and recovers by itself", async () => {
  const proxy = await startProxy(cluster.urls[0], ({ url }) => (url.startsWith("/v1/spaces/") ? "503" : undefined));
  const page = await openConsole(proxy.url, cluster.admin, ["spaces", "untouched"]);
  const alert = page.getByRole("alert").filter({ hasText: "The cluster cannot answer now: busy. Trying again" });
  await alert.waitFor();
  proxy.fault = () => undefined;
  await page.getByText("No records in this space").waitFor();
  expect(await alert.count()).toBe(0);
});
