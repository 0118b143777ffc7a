import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { memoryStore, open, parseJson } from "../src/index.js";
import { ScriptedServer } from "./harness/scripted-server.js";

const folder = new URL("../../scenarios/", import.meta.url);

for (const file of readdirSync(folder).filter((name) => name.endsWith(".json"))) {
  describe(file, () => {
    for (const { name, options, steps } of parseJson(readFileSync(new URL(file, folder), "utf8")).scenarios) {
      test(name, async () => {
        const app = new App(options);
        await app.open();
        for (const [i, step] of steps.entries()) {
          await app.play(step);
          expect(app.server.faults, `step ${i + 1}, ${step.do}`).toEqual([]);
        }
        await app.space.close();
      });
    }
  });
}

class App {
  server = new ScriptedServer();
  store = memoryStore();
  tasks = new Map();
  actor = "ana";
  tokens = 0;
  now = 1_800_000_000_000;

  constructor(options = {}) {
    this.options = options;
  }

  async open() {
    const { rebase, max_slot_bytes, slots = [], ...options } = this.options;
    const set = Object.entries(rebase ?? {}).map(([field, value]) => ({ op: "set", field, value }));
    this.space = await open({
      ...options,
      urls: ["http://node.invalid"],
      space: "s",
      token: () => `e30.${btoa(JSON.stringify({ sub: this.actor, n: ++this.tokens }))}.`,
      store: this.store,
      fetch: this.server.fetch,
      live: false,
      attempts: 3,
      backoffMs: 0,
      now: () => this.now,
      slots,
      maxSlotBytes: max_slot_bytes,
      rebase: rebase && ((edit) => [...edit.operations.filter(({ field }) => !(field in rebase)), ...set]),
    });
    this.space.subscribe("notes", () => this.shown++);
    this.shown = 0;
    this.space.projections.subscribe(() => this.publications++);
    this.space.projections.on("projectionApplied", (event) => {
      this.applied = { ...event, id: event.id.replace(/^(player-sync-).*/, "$1") };
    });
  }

  async play(step) {
    const { server } = this;
    Object.assign(server.standing, step.standing);
    server.exchanges = [...(step.server ?? [])];
    server.requests = this.shown = this.publications = 0;
    const running = this.do(step).catch((error) => ({ kind: "failed", error }));
    if (step.task && step.do !== "await") this.tasks.set(step.task, running);
    else this.judge(step, await running);
    await this.idle();
    for (const { request, optional } of server.exchanges) if (!optional) server.faults.push(`no ${request}`);
    for (const [name, pattern] of Object.entries(step.expect ?? {})) {
      if (name === "records" || name === "slots") expect(this.observe(name), name).toEqual(pattern);
      else server.check(name, pattern, this.observe(name));
    }
  }

  /** Nothing here does I/O and every pause is a timer of 0, so a few turns of the event loop finish all work. */
  async idle() {
    for (let quiet = 0; quiet < 3; quiet++) {
      const before = this.server.requests;
      await new Promise((resolve) => setTimeout(resolve));
      if (this.server.requests !== before) quiet = 0;
    }
  }

  judge(step, outcome) {
    const code =
      outcome?.kind === "unknown"
        ? "unknown_outcome"
        : outcome?.error && (outcome.error.code ?? `${outcome.error.stack}`);
    this.server.check("error", step.error ?? null, step.error === true ? code !== undefined : code);
    this.server.check("returns", step.returns, { ...outcome, can_sync: outcome?.canSync });
  }

  async do(step) {
    const { space } = this;
    const record = step.record?.split("/") ?? [];
    const unset = Object.fromEntries(step.unset?.map((field) => [field, undefined]) ?? []);
    const verbs = {
      create: () => space.create(...record, step.fields),
      update: () => space.update(...record, { ...step.fields, ...unset }, step),
      delete: () => space.delete(...record, step),
      restore: () => space.restore(...record),
      resolve: () => space.resolve(step.group, step.candidate),
      retry: () => space.retry(space.failed()[step.index ?? 0]),
      discard: () => space.discard(space.failed()[step.index ?? 0]),
      queue: () => space.queue(step.command, step.intent),
      sync: () => space.sync(),
      call: () => space.call(step.command, step.intent, { key: this.server.fill(step.key) }),
      level_up: () => space.game.levelUp(step.intent, { key: step.key }),
      player_sync: () => space.projections.sync(),
      reconcile: () => space.projections.reconcile(),
      read: () => space.projections.read(step.capability),
      reopen: async () => {
        await space.close();
        this.actor = step.actor ?? this.actor;
        await this.open();
      },
      advance: () => {
        this.now += step.days * 86_400_000;
      },
      release: () => this.server.releases.get(step.hold)(),
      await: () => this.tasks.get(step.task),
    };
    return verbs[step.do]();
  }

  observe(name) {
    const { space } = this;
    const withFields = (write) => ({
      ...write,
      fields: Object.fromEntries(
        write.operations?.filter(({ op }) => op === "set").map(({ field, value }) => [field, value]) ?? [],
      ),
    });
    const slots = (part) => {
      const filled = (this.options.slots ?? []).map((capability) => space.projections.get(capability)).filter(Boolean);
      return Object.fromEntries(filled.map((slot) => [slot.capability, slot[part]]));
    };
    return {
      records: () => Object.fromEntries(space.list("notes").map(({ entity, fields }) => [entity, fields])),
      status: () => space.status(),
      pending: () => space.pending(),
      failed: () => space.failed().map(withFields),
      unknown: () => space.unknown().map(withFields),
      lost: () => space.lost().toSorted((a, b) => (a.entity < b.entity ? -1 : 1)),
      conflicts: () => space.conflicts(),
      shown: () => this.shown,
      slots: () => slots("revision"),
      snapshots: () => slots("snapshot"),
      marked: () => space.projections.marked(),
      publications: () => this.publications,
      applied: () => this.applied,
      requests: () => this.server.requests,
    }[name]();
  }
}
