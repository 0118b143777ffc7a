import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { follow, go, review, rowNames, spaceAt, withConsole } from "../harness/console.js";
import { cluster, tokenOf } from "../harness/device.js";

const openConsole = withConsole();
const visit = (...path: string[]) => openConsole(cluster.urls[0], cluster.admin, ["spaces", ...path]);
const numbered = (prefix: string, from: number, to: number) =>
  Array.from({ length: to - from }, (_, i) => prefix + String(from + i).padStart(4, "0"));

test("spaces and records come in pages", async () => {
  await Promise.all(numbered("shelf-", 0, 52).map((name) => spaceAt(cluster, name).put("labels", "l", "{}")));
  await spaceAt(cluster, "shelf-0051").createAll("importer", "books", numbered("b", 0, 120));
  const page = await visit();
  await page.getByLabel("Name, or its start").pressSequentially("shelf-");
  await expect.poll(() => rowNames(page, "Spaces")).toEqual(numbered("shelf-", 0, 50));
  await review(page, "spaces");
  await follow(page, "Next");
  await expect.poll(() => rowNames(page, "Spaces")).toEqual(numbered("shelf-", 50, 52));
  await follow(page, "shelf-0051");
  for (const [link, from, to] of [
    ["books", 0, 50],
    ["Next", 50, 100],
    ["Next", 100, 120],
    ["Previous", 50, 100],
  ] as const) {
    await follow(page, link);
    await expect.poll(() => rowNames(page, "Records")).toEqual(numbered("b", from, to));
  }
  await page.getByLabel("Record id").fill("b9999");
  await page.keyboard.press("Enter");
  await page.getByText("There is no such record").waitFor();
});

test("a record shows exact values with their origins, keeps up, and holds back a large value", async () => {
  const ana = spaceAt(cluster, "trips", tokenOf("ana"));
  const bo = spaceAt(cluster, "trips", tokenOf("bo", { integration: "planner" }));
  const numbers = `"booking": 9007199254740993, "rate": 0.12345678901234567890123`;
  await ana.put("trips", "lisbon", `{"title": "Lisbon", "draft": true, ${numbers}}`);
  await ana.put("trips", "porto", `{"title": "Porto", "stops": [{"at": "Aveiro", "nights": 1}]}`);
  const page = await visit("trips");
  await page.getByText(`"booking":9007199254740993`).waitFor();
  await review(page, "records");
  await follow(page, "lisbon");
  await page.getByText("Version 1", { exact: true }).waitFor();
  await bo.edit("phone", "trips", "lisbon", { title: '"Lisbon in May"', draft: undefined });
  await expect
    .poll(() => page.getByRole("table", { name: "Fields" }).locator("tbody td").allTextContents())
    .toEqual([
      ...["9007199254740993", expect.stringMatching(/^anaVersion 1/)],
      ...["unset", "bo on phone through plannerVersion 2 · phone-1"],
      ...["0.12345678901234567890123", expect.stringMatching(/^anaVersion 1/)],
      ...['"Lisbon in May"', "bo on phone through plannerVersion 2 · phone-1"],
    ]);
  await review(page, "record");

  const large = JSON.stringify("x".repeat(1_000_000));
  await ana.put("trips", "atlas", `{"map": ${large}}`);
  await go(page, "spaces", "trips", "records", "trips", "atlas");
  await page.getByText("2,000 of 1,000,002 characters").waitFor();
  expect((await page.locator("main").textContent()).length).toBeLessThan(3000);
  await review(page, "record-large");
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByText("Download").click()]);
  expect(readFileSync(await file.path(), "utf8") === large).toBe(true);
});

test("the feed starts at the end, keeps to the latest commits, pauses, and outlives an erase", async () => {
  const space = spaceAt(cluster, "busy");
  await space.createAll("first", "events", numbered("a", 0, 300));
  const page = await visit("busy", "feed");
  const commits = () => page.getByRole("list", { name: "Commits" }).getByRole("button").allTextContents();
  const latest = (last: number) => Array.from({ length: 100 }, (_, i) => `#${(last - i).toLocaleString("en")}`);
  await expect.poll(commits).toEqual(latest(300));
  await space.createAll("second", "events", numbered("b", 0, 1000));
  await expect.poll(commits).toEqual(latest(1300));

  await page.getByRole("button", { name: "#1,299" }).click();
  await page.getByText('"mutation_id": "second-998"').waitFor();
  await space.edit("laptop", "events", "a0000", { title: '"Launch"' });
  await space.edit("phone", "events", "a0000", { title: '"Release"' });
  await space.call("DELETE", ["records", "events", "a0001"]);
  await space.call("POST", ["commands", "shop/purchase"], '{"offer": "potion_pack"}');
  await page.getByText("1,304 commits").waitFor();
  expect(await commits()).toEqual(latest(1300));
  await page.getByRole("button", { name: "Resume" }).click();
  await expect.poll(commits).toEqual(latest(1304));
  await review(page, "feed");

  await space.call("DELETE", []);
  await space.put("events", "again", "{}");
  await expect.poll(commits).toEqual(["#1"]);
});

test("stored text stays text, and odd ids survive the address", async () => {
  const markup = '<img src="/pwned" onerror="alert(1)"><script>alert(2)</script>';
  const odd = `a/b %2F #?&+ \u202eשלום ${markup}`;
  const space = spaceAt(cluster, odd, tokenOf(markup));
  await space.put(odd, odd, `{"__proto__": {"toJSON": 1}, "constructor": 2, ${JSON.stringify(markup)}: 0}`);
  await space.edit(odd, odd, odd, { [markup]: JSON.stringify(markup) });
  await space.edit(markup, odd, odd, { [markup]: '"javascript:alert(3)"' });
  const page = await visit();
  const staysText = async (name: string) => {
    expect(await page.locator("main").textContent()).toContain(markup);
    expect(await page.locator("main").locator("img, script, a:not([href^='#/'])[href]").count()).toBe(0);
    await review(page, `hostile-${name}`);
  };
  const followOdd = (table: string) => page.getByRole("table", { name: table }).getByRole("link").click();
  await page.getByLabel("Name, or its start").fill(odd.slice(0, 12));
  await expect.poll(() => rowNames(page, "Spaces")).toEqual([odd]);
  await staysText("spaces");
  await followOdd("Spaces");
  await expect.poll(() => rowNames(page, "Records")).toEqual([odd]);
  await staysText("records");
  await followOdd("Records");
  await page.reload();
  await expect.poll(() => rowNames(page, "Fields")).toEqual([markup, "__proto__", "constructor"]);
  expect(await page.locator("tbody pre").allTextContents()).toEqual([JSON.stringify(markup), '{"toJSON":1}', "2"]);
  await staysText("record");
  await follow(page, "Feed");
  await page.getByRole("button", { name: "#3" }).click();
  await staysText("feed");
  await follow(page, "Conflicts");
  await page.getByText("javascript:alert(3)").waitFor();
  await staysText("conflicts");
  await page.getByRole("button", { name: "Keep this" }).last().click();
  await page.getByText("No open conflicts").waitFor();

  await page.goto(page.url().replace(/#.*/, "#/spaces/%E0%A4%A"));
  await page.getByText("There is no such page").waitFor();
});
