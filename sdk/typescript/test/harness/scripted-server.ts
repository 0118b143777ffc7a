// The server of a scenario, as sdk/scenarios/README.md describes it.
import { parseJson, stringifyJson } from "../../src/index.js";

const isPlaceholder = (value) => typeof value === "string" && value.startsWith("$");

export class ScriptedServer {
  standing = { epoch: 1, acknowledged: 0, conflicts: [], denied: false };
  exchanges = [];
  faults = [];
  requests = 0;
  releases = new Map();
  #bound = new Map();
  #throughs = new Map();

  matches(pattern, value) {
    if (pattern === null) return value === undefined || value === null;
    if ((pattern === 0 || pattern === false) && value === undefined) return true;
    if (isPlaceholder(pattern)) {
      const free = typeof value === "string" && ![...this.#bound.values()].includes(value);
      if (!this.#bound.has(pattern) && free) this.#bound.set(pattern, value);
      return this.#bound.has(pattern) && this.#bound.get(pattern) === value;
    }
    if (typeof pattern !== "object") return pattern === value;
    if (typeof value !== "object" || value === null || Array.isArray(pattern) !== Array.isArray(value)) return false;
    const names = Object.keys(pattern);
    if ((Array.isArray(pattern) || names.length === 0) && names.length !== Object.keys(value).length) return false;
    return names.every((name) => this.matches(pattern[name], value[name]));
  }

  check(what, pattern, value) {
    if (pattern === undefined || this.matches(pattern, value)) return;
    this.faults.push(`${what}: want ${stringifyJson(pattern)}, got ${stringifyJson(value)}`);
  }

  fill(text) {
    return text?.replace(/\$\w+/g, (name) => this.#bound.get(name) ?? name);
  }

  fetch = async (address, init) => {
    this.requests++;
    const url = new URL(address);
    const request = `${init.method ?? "GET"} ${url.pathname.replace("/v1/spaces/s/", "")}`;
    const query = Object.fromEntries(url.searchParams);
    const index = this.exchanges.findIndex(
      (each) => this.fill(each.request) === request && (!each.query?.view || each.query.view === query.view),
    );
    const exchange = index < 0 ? this.#standingReply(request, query) : this.exchanges.splice(index, 1)[0];
    const headers = Object.fromEntries(new Headers(init.headers));
    this.check(`${request} query`, exchange.query, query);
    this.check(`${request} headers`, exchange.headers, headers);
    this.check(`${request} body`, exchange.body, init.body && parseJson(init.body));
    this.check(`${request} token`, exchange.token, JSON.parse(atob(headers.authorization.split(".")[1])).n);
    const epoch = exchange.epoch ?? this.standing.epoch;
    if (exchange.hold) await new Promise((release) => this.releases.set(exchange.hold, release));
    if (exchange.fail) throw new TypeError("fetch failed");
    if (exchange.reply?.cursor) this.#throughs.set(exchange.reply.cursor, exchange.reply.through);
    const head = { status: exchange.status ?? 200, headers: { "Synod-Epoch": `${epoch}` } };
    return new Response(this.fill(stringifyJson(exchange.reply)), head);
  };

  #standingReply(request, { cursor = "c0" }) {
    const problem = (status, code) => ({ status, reply: { status, code, detail: code } });
    const { acknowledged, conflicts, denied } = this.standing;
    if (!/^GET (replicas\/|receipts\/|conflicts$|pull$)/.test(request)) {
      this.faults.push(`unexpected ${request}`);
      return problem(500, "internal");
    }
    if (denied) return problem(403, "forbidden");
    if (request.startsWith("GET replicas/")) return { reply: { acknowledged } };
    if (request.startsWith("GET receipts/")) return problem(404, "not_found");
    if (request === "GET conflicts") return { reply: { groups: conflicts } };
    return { reply: { records: [], commits: [], cursor, through: this.#throughs.get(cursor) ?? 0, more: false } };
  }
}
