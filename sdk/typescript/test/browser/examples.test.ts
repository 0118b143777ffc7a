import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startBackend } from "../../../../examples/backend/server.mjs";
import { cluster } from "../harness/device.js";
import { withChromium } from "../harness/profiles.js";

const newProfile = withChromium();

async function visit(example, ...users) {
  const backend = await startBackend({ example, urls: cluster.urls, secret: cluster.secret, port: 0 });
  onTestFinished(backend.close);
  return Promise.all(
    users.map(async (user) => {
      const page = await (await newProfile()).newPage();
      await page.goto(`${backend.url}/?user=${user}`);
      return page;
    }),
  );
}

/** SCREENSHOTS names a folder to put pictures of the pages in. */
const picture = (page, name) =>
  process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });

test("the to-do page works offline, and lets the user settle a conflict", async () => {
  const [ana, bo] = await visit("todo", "ana", "bo");
  const title = (page) => page.getByLabel("Title").first();
  const type = async (field, text) => {
    await field.fill(text);
    await field.press("Enter");
  };
  await ana.getByText("Up to date").waitFor();
  await picture(ana, "todo-empty");
  await type(ana.getByLabel("New to-do"), "Buy milk");
  await expect.poll(() => title(bo).inputValue()).toBe("Buy milk");
  await type(bo.getByLabel("New to-do"), "Book the train");
  await ana.getByLabel("Done: Book the train").click();
  await expect.poll(() => bo.getByLabel("Done: Book the train").isChecked()).toBe(true);

  await ana.getByLabel("Work offline").click();
  await ana.getByText("Offline", { exact: true }).waitFor();
  await type(title(ana), "Buy <b>oat</b> milk");
  await ana.getByText("1 waiting").waitFor();
  await type(title(bo), "Buy two litres of milk");
  await bo.waitForFunction(() => navigator.serviceWorker.controller);
  await ana.getByLabel("Work offline").click();
  await bo
    .getByRole("button", { name: "from ana" })
    .or(bo.getByRole("button", { name: "yours" }))
    .first()
    .waitFor();
  await picture(bo, "todo-conflict");
  await bo.getByRole("button", { name: "Buy <b>oat</b> milk from ana" }).click();
  await expect.poll(() => title(bo).inputValue()).toBe("Buy <b>oat</b> milk");
  await expect
    .poll(async () => [await title(ana).inputValue(), await ana.locator("fieldset").count()])
    .toEqual(["Buy <b>oat</b> milk", 0]);

  await bo.context().setOffline(true);
  await bo.reload();
  await expect.poll(() => title(bo).inputValue()).toBe("Buy <b>oat</b> milk");
});

test("the game page buys, summons, runs a mission and levels up", async () => {
  const [page] = await visit("game", "ana");
  const press = (line, name) =>
    page.getByRole("article", { name: line, exact: true }).getByRole("button", { name }).click();
  const purse = (name) => expect.poll(() => page.getByTestId(name).textContent());
  await purse("gold").toBe("1000");
  await picture(page, "game-new");
  await press("Potion pack", "100 gold");
  await purse("gold").toBe("900");
  await press("Standard × 10", "100 gems");
  await page.getByRole("article", { name: "Cyra" }).waitFor();
  await press("Aria", "Train");
  await page.getByText("Aria levelled up!").waitFor();
  for (const action of ["10 stamina", "Fight", "Win"]) await press("Forest", action);
  await page.getByText("Victory").waitFor();
  await purse("stamina").toBe("90");
  await purse("gems").toBe("230");
  await picture(page, "game-played");
});
