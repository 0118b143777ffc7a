import { expect, test } from "vitest";
import { review, spaceAt, withConsole } from "../harness/console.js";
import { cluster, tokenOf } from "../harness/device.js";
import { startProxy } from "../harness/proxy.js";

const openConsole = withConsole();

test("a conflict is resolved either way, or with a new value, and no number changes", async () => {
  const [ana, bo] = ["ana", "bo"].map((actor) => spaceAt(cluster, "quarrels", tokenOf(actor)));
  const [left, right] = ["9007199254740993", "[0.12345678901234567890123,18446744073709551617]"];
  const entities = ["left", "right", "typed", "unset"];
  for (const entity of entities) {
    await ana.put("notes", entity, '{"n": 0}');
    await ana.edit(`laptop-${entity}`, "notes", entity, { n: left });
    await bo.edit(`phone-${entity}`, "notes", entity, { n: entity === "unset" ? undefined : right, also: left });
  }
  const page = await openConsole(cluster.urls[0], cluster.admin, ["spaces", "quarrels", "conflicts"]);
  const card = (entity: string) => page.getByRole("region", { name: `Conflict on n of ${entity}` });
  const keep = (entity: string, writer: string) =>
    card(entity).getByRole("listitem").filter({ hasText: writer }).getByRole("button", { name: "Keep this" }).click();
  await expect.poll(() => card("left").locator("pre").allTextContents()).toEqual([left, right]);
  await ana.call("PATCH", ["records", "notes", "typed"], '{"set": {"n": "later"}}');
  await card("typed").getByText("Written since").waitFor();
  await review(page, "conflicts");

  await keep("left", "ana on laptop");
  await card("left").waitFor({ state: "detached" });
  await keep("right", "bo on phone");
  await page.getByText("Resolved n of right. Its held edits were applied.").waitFor();
  await card("right").waitFor({ state: "detached" });
  await keep("unset", "bo on phone");
  await page.getByText("Resolved n of unset.").waitFor();
  await card("typed").getByText("Write another value").click();
  for (const text of ["no quotes", "1e-400"]) {
    await card("typed").getByLabel("Value, as JSON").fill(text);
    await card("typed").getByRole("button", { name: "Resolve with this value" }).click();
    await page.getByText(text === "no quotes" ? "That is not JSON" : "No open conflicts").waitFor();
  }

  const stored = await Promise.all(entities.map((entity) => ana.get("notes", entity)));
  expect(stored.map((text) => /"fields":(.*),"field_versions"/.exec(text)[1])).toEqual([
    `{"n":${left}}`,
    `{"also":${left},"n":${right}}`,
    '{"n":1e-400}',
    `{"also":${left}}`,
  ]);
});

test("a resolution that the schema refuses says why, and leaves the conflict open", async () => {
  const space = spaceAt(cluster, "strict");
  await space.put("tasks", "t", '{"title": "A"}');
  await space.edit("laptop", "tasks", "t", { title: '"B"' });
  await space.edit("phone", "tasks", "t", { title: '"C"' });
  const page = await openConsole(cluster.urls[0], cluster.admin, ["spaces", "strict", "conflicts"]);
  await page.getByText("Write another value").click();
  await page.getByLabel("Value, as JSON").fill("7");
  await page.getByRole("button", { name: "Resolve with this value" }).click();
  await page.getByRole("alert").filter({ hasText: "Not resolved: /title must be" }).waitFor();
  expect(JSON.parse(await space.call("GET", ["conflicts"])).groups).toHaveLength(1);
  await review(page, "conflict-refused");
});

test("held edits that could not be sent can be retried after their conflict has closed", async () => {
  const space = spaceAt(cluster, "flaky");
  await space.put("notes", "n", '{"title": "A"}');
  await space.edit("laptop", "notes", "n", { title: '"B"' });
  await space.edit("phone", "notes", "n", { title: '"C"', done: "true" });
  let pushes = 0;
  const proxy = await startProxy(cluster.urls[0], ({ method }) =>
    method === "POST" && ++pushes === 2 ? "503" : undefined,
  );
  const page = await openConsole(proxy.url, cluster.admin, ["spaces", "flaky", "conflicts"]);
  await page.getByRole("button", { name: "Keep this" }).last().click();
  await page.getByText("No open conflicts").waitFor();
  await page.getByRole("button", { name: "Retry" }).click();
  await page.getByText("Its held edits were applied").waitFor();
  expect(JSON.parse(await space.get("notes", "n"))).toMatchObject({ version: 4, fields: { title: "C", done: true } });
});

test("a command changes the player's capabilities, once even if its reply is lost", async () => {
  const proxy = await startProxy(cluster.urls[0]);
  const page = await openConsole(proxy.url, cluster.admin, ["spaces", "player-mia", "player"]);
  const economy = page.getByRole("region", { name: "economy" });
  const intent = page.getByLabel("Intent, as JSON");
  const run = () => page.getByRole("button", { name: "Run", exact: true }).click();
  const awaitGold = (amount: number) =>
    expect.poll(() => economy.textContent()).toMatch(new RegExp(`gold\\D+${amount}\\b`));
  await awaitGold(1000);
  await review(page, "player-new");
  expect(JSON.parse(await spaceAt(cluster, "player-mia").call("GET", [])).commit).toBe(0);

  await page.getByRole("combobox", { name: "Command" }).selectOption("shop/purchase");
  await expect.poll(() => intent.inputValue()).toContain('"offer"');
  await intent.fill('{"offer": "potion_pack"}');
  await run();
  await page.getByRole("region", { name: "Result" }).getByText('"potion": 3').waitFor();
  await awaitGold(900);
  // The second half of a slow double click buys nothing.
  await page.getByRole("button", { name: "Run", exact: true }).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await review(page, "player");

  proxy.fault = ({ method }) => (method === "POST" ? "cut reply" : undefined);
  await run();
  await page.getByText("It may have been applied").waitFor();
  proxy.fault = () => undefined;
  await page.getByRole("button", { name: "Retry" }).click();
  await page.getByText("Ran shop/purchase").waitFor();
  await awaitGold(800);
  expect(JSON.parse(await spaceAt(cluster, "player-mia").call("GET", [])).commit).toBe(2);

  await intent.fill('{"offer": "potion_pack", "quantity": 99}');
  await run();
  await page.getByRole("alert").filter({ hasText: "insufficient_funds" }).waitFor();
  await review(page, "player-refused");
});
