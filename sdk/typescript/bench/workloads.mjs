// The same code runs in Node and, as text, in a page. So it uses nothing from outside this function.
export async function measure(client, newStore, { urls, token, full, scratch, writes, records }) {
  const open = (space, store, options) =>
    client.open({ urls, space, token: () => token, store, live: false, ...options });
  const fields = (n) => ({ title: `Record number ${n}`, done: false, n, text: "x".repeat(100) });
  const time = async (work) => {
    const began = performance.now();
    await work();
    return performance.now() - began;
  };
  const median = async (work) => {
    const times = [];
    for (let n = 0; n < 201; n++) times.push(await time(() => work(n)));
    return times.sort((a, b) => a - b)[100];
  };
  const figures = {};

  const writer = await open(scratch, newStore("drain"));
  figures["store the offline writes, all at once"] = await time(() =>
    Promise.all(Array.from({ length: writes }, (_, n) => writer.create("notes", `w${n}`, fields(n)))),
  );
  figures["drain them, and pull them back"] = await time(() => writer.sync());
  await writer.close();

  const store = newStore("full");
  const reader = await open(full, store);
  figures["first sync"] = await time(() => reader.sync());
  if (reader.list("notes").length !== records) throw new Error("the first sync is incomplete");
  await reader.close();
  figures["open that store again"] = await time(async () => (await open(full, store)).close());

  // Pages are made up here, so that only the client's own work is timed.
  let version = 1;
  const fetch = async (url) => {
    const changes = [
      { kind: "record", record: { collection: "notes", entity: "r1", version: ++version, fields: fields(version) } },
    ];
    const through = records + version;
    return Response.json(
      url.includes("/pull") ? { commits: [{ commit: through, changes }], cursor: `c${version}`, through } : {},
    );
  };
  for (const [size, kept, backlog] of [
    ["empty", newStore("empty"), 0],
    ["full", store, writes],
  ]) {
    const space = await open(full, kept, { fetch });
    space.subscribe("notes", () => {});
    figures[`one incoming change, ${size} store`] = await median(() => space.sync());
    await Promise.all(Array.from({ length: backlog }, (_, n) => space.update("notes", "r1", { n })));
    figures[`one write, ${size} store and outbox`] = await median((n) => space.update("notes", "r1", { n }));
    await space.close();
  }
  return figures;
}
