import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newId } from "../src/index.js";
import { fileStore } from "../src/node.js";
import { cluster, device, randomFrom, read, recordsOf, scratchFolder, synced, tokenOf } from "./harness/device.js";
import { startProxy } from "./harness/proxy.js";

const seeds = process.env.SEEDS?.split(",").map(Number) ?? [1, 2, 3];
const faults = ["drop request", "drop reply", "cut reply", "502", "503"];

test.each(seeds)(
  "every write arrives once or is listed, and all converge (SEEDS=%i repeats the choices)",
  async (seed) => {
    const random = randomFrom(seed);
    const pick = (list) => list[Math.floor(random() * list.length)];
    const luck = randomFrom(-seed);
    const proxies = await Promise.all(
      cluster.urls.map((url) => startProxy(url, () => faults[Math.floor(luck() * faults.length * 3)])),
    );
    const [name, folder] = [newId(), scratchFolder()];
    const start = (actor, file) =>
      device(name, { urls: proxies.map(({ url }) => url), token: () => tokenOf(actor), store: fileStore(file) });
    const clients = await Promise.all(
      ["ana", "bo", "cy"].map(async (actor) => {
        const file = join(folder, actor);
        return { actor, file, space: await start(actor, file) };
      }),
    );

    const written = [];
    const grants = [];
    for (let step = 0; step < 200; step++) {
      const client = pick(clients);
      const { space } = client;
      const [entity, roll] = [pick(["a", "b", "c", "d"]), random()];
      if (roll < 0.1) {
        // The copy is what a crash at this moment would leave: closing adds nothing to it.
        const crashed = join(folder, `${client.actor}-${step}`);
        copyFileSync(client.file, crashed);
        await space.close();
        Object.assign(client, { file: crashed, space: await start(client.actor, crashed) });
      } else if (roll < 0.15) pick(proxies).cut();
      else if (roll < 0.25) await space.sync().catch(() => {});
      else if (roll < 0.3) grants.push(await space.queue("shop/purchase", { offer: "iron_pack" }));
      else if (roll < 0.35) written.push(await space.create("locked", `${step}`, { step }));
      else if (roll < 0.38) written.push(await space.delete("notes", entity));
      else if (roll < 0.45) written.push(await space.restore("notes", entity));
      else if (roll < 0.55 && space.conflicts().length > 0) {
        const conflict = pick(space.conflicts());
        written.push(await space.resolve(conflict, pick(conflict.candidates).id));
      } else if (space.get("notes", entity))
        written.push(await space.update("notes", entity, { [pick(["x", "y"])]: step }));
      else written.push(await space.create("notes", entity, { x: step }));
    }

    for (const proxy of proxies) proxy.fault = () => undefined;
    for (const { space } of [...clients, ...clients]) await synced(space);
    const { commits, more } = await read(`${name}/pull?cursor=0`);
    const arrivals = commits.map(({ provenance }) => provenance.mutation_id);
    const listed = clients.flatMap(({ space }) => [...space.failed(), ...space.unknown()]);
    expect(more).toBe(false);
    expect(new Set(arrivals).size).toBe(arrivals.length);
    expect(written.filter((id) => !arrivals.includes(id) && !listed.some((write) => write.id === id))).toEqual([]);
    const refusedHere = listed.filter(({ reason }) => !/^(forbidden|entity_|stale_resolution)/.test(reason));
    expect(refusedHere).toEqual([]);

    const { snapshot } = await read(`${name}/projections/economy`);
    expect(snapshot.balances).toContainEqual({ currency: "gold", amount: 1000 - 10 * grants.length });
    const { records } = await read(`${name}/records/notes`);
    const { groups } = await read(`${name}/conflicts`);
    const summary = (conflicts) =>
      conflicts
        .map(
          ({ id, candidates }) =>
            `${id} ${candidates
              .filter((each) => !each.resolved)
              .map((each) => each.id)
              .sort()}`,
        )
        .sort();
    for (const { space } of clients) {
      expect({
        notes: recordsOf(space, "notes"),
        locked: space.list("locked"),
        conflicts: summary(space.conflicts()),
        pending: space.pending(),
      }).toEqual({
        notes: Object.fromEntries(records.map(({ entity, fields }) => [entity, fields])),
        locked: [],
        conflicts: summary(groups),
        pending: [],
      });
    }
  },
);
