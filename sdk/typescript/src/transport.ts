import { SynodError, toSynodError } from "./error.js";
import { parseJson } from "./json.js";
import type { Problem } from "./wire.js";

export const clientVersion = "typescript/0.1.0";

// An upload shows no progress, so it gets the time that a slow link needs.
const slowCharsPerMs = 20;
const maxRetryAfterMs = 600_000;
const neverConnected = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;

export interface Connection {
  /** Addresses of nodes, or of a load balancer. */
  readonly urls: readonly string[];
  readonly space: string;
  /** Yields a JWT. It is called for the first request, and again after the server refuses the token. */
  readonly token: () => string | Promise<string>;
  readonly fetch?: typeof fetch;
}

export interface Request {
  /** Below the space, unless it starts with a slash. */
  readonly path: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly signal?: AbortSignal | undefined;
  /** How long the server means to hold its answer, or to pause within it. */
  readonly holdMs?: number;
  readonly pauseMs?: number;
  /** Takes a successful body piece by piece. */
  readonly stream?: (text: string, epoch: number) => Promise<void>;
}

export interface Reply<Body> {
  readonly body: Body;
  readonly text: string;
  /** 0 if the reply names none. */
  readonly epoch: number;
}

/** Makes single attempts. After one that may be the node's fault, the next goes to another node. */
export class Transport {
  readonly #connection: Connection;
  readonly #timeoutMs: number;
  readonly #admit: (actor: string) => Promise<void>;
  readonly #closed: AbortSignal;
  #node: number;
  #token: Promise<string> | undefined;

  constructor(connection: Connection, timeoutMs: number, admit: (actor: string) => Promise<void>, closed: AbortSignal) {
    this.#connection = connection;
    this.#timeoutMs = timeoutMs;
    this.#admit = admit;
    this.#closed = closed;
    this.#node = Math.floor(Math.random() * connection.urls.length);
  }

  async send<Body>(request: Request): Promise<Reply<Body>> {
    for (let refreshed = false; ; refreshed = true) {
      const node = this.#node;
      this.#token ??= this.#newToken();
      const token = this.#token;
      try {
        return await this.#attempt<Body>(node, token, request);
      } catch (cause) {
        const error = toSynodError(cause);
        if (error.retry && node === this.#node) this.#node = (node + 1) % this.#connection.urls.length;
        // After a 403, a new token may carry the role that was missing.
        const spent = /^(unauthenticated|forbidden|no_token|wrong_actor|store_failed)$/.test(error.code);
        if (spent && token === this.#token) this.#token = undefined;
        if (error.code !== "unauthenticated" || refreshed) throw error;
      }
    }
  }

  async #newToken(): Promise<string> {
    let token: string;
    let actor: string;
    try {
      token = (await this.#connection.token()).trim();
      actor = actorOf(token);
    } catch (cause) {
      throw new SynodError("no_token", `the token function gave no JWT: ${cause}`, { cause, retry: "not_run" });
    }
    await this.#admit(actor);
    return token;
  }

  async #attempt<Body>(node: number, token: Promise<string>, request: Request): Promise<Reply<Body>> {
    const { body, stream } = request;
    const attempt = new AbortController();
    const stop = () => attempt.abort(new SynodError("closed", "the space is closed"));
    let timer: ReturnType<typeof setTimeout> | undefined;
    const allow = (
      extraMs: number,
      error = new SynodError("timeout", "the node fell silent", { retry: "may_have_run" }),
    ) => {
      clearTimeout(timer);
      timer = setTimeout(() => attempt.abort(error), this.#timeoutMs + extraMs);
    };
    const signals = [this.#closed, request.signal];
    for (const signal of signals) {
      if (signal?.aborted) stop();
      signal?.addEventListener("abort", stop);
    }
    const broken = (cause: { cause?: { code?: string } }): never => {
      attempt.signal.throwIfAborted();
      const retry = neverConnected.test(cause.cause?.code ?? "") ? "not_run" : "may_have_run";
      throw new SynodError("network", `no answer from ${this.#connection.urls[node]}`, { cause, retry });
    };
    try {
      allow(0, new SynodError("no_token", "the token function is not returning", { retry: "not_run" }));
      const bearer = await unlessAborted(token, attempt.signal);
      allow((request.holdMs ?? 0) + (body?.length ?? 0) / slowCharsPerMs);
      const headers = { ...request.headers, Authorization: `Bearer ${bearer}`, "Synod-Client": clientVersion };
      const init: RequestInit = { headers, signal: attempt.signal };
      if (body !== undefined)
        Object.assign(init, { method: "POST", body, headers: { ...headers, "Content-Type": "application/json" } });
      const response = await (this.#connection.fetch ?? fetch)(this.#url(node, request), init).catch(broken);
      const epoch = Number(response.headers.get("Synod-Epoch"));
      const reader = response.body?.getReader();
      const decoder = new TextDecoder();
      let text = "";
      for (let piece = await reader?.read().catch(broken); piece?.value; piece = await reader?.read().catch(broken)) {
        clearTimeout(timer);
        text += decoder.decode(piece.value, { stream: true });
        if (stream && response.ok) {
          await stream(text, epoch);
          text = "";
        }
        allow(request.pauseMs ?? 0);
      }
      if (!response.ok) throw problemError(text, response);
      if (stream) throw new SynodError("network", "the stream ended", { retry: "may_have_run" });
      return { body: parseJson<Body>(text), text, epoch };
    } finally {
      clearTimeout(timer);
      for (const signal of signals) signal?.removeEventListener("abort", stop);
      if (stream) attempt.abort();
    }
  }

  #url(node: number, { path, query = {} }: Request): string {
    const { urls, space } = this.#connection;
    const search = new URLSearchParams(
      Object.entries(query).filter((pair): pair is [string, string] => pair[1] !== undefined),
    );
    const whole = path.startsWith("/") ? path : `/v1/spaces/${encodeURIComponent(space)}/${path}`;
    return `${urls[node]?.replace(/\/+$/, "")}${whole}?${search}`.replace(/\?$/, "");
  }
}

function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    if (signal.aborted) reject(signal.reason);
    signal.addEventListener("abort", () => reject(signal.reason));
    promise.then(resolve, reject);
  });
}

/** Reads a JWT's payload, and checks nothing. */
export function claimsOf(token: string): Readonly<Record<string, unknown>> {
  const claims = atob((token.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/"));
  return JSON.parse(new TextDecoder().decode(Uint8Array.from(claims, (char) => char.charCodeAt(0))));
}

function actorOf(token: string): string {
  const { sub } = claimsOf(token);
  if (typeof sub !== "string") throw new TypeError("it has no sub");
  return sub;
}

/** Whether the server applied nothing, and asks for a later attempt. */
export const isBusy = (problem: Problem | undefined) => [429, 503, 507].includes(problem?.status ?? 0);

/** The error for a reply that is no success, or for a stream's last event. */
export function problemError(text: string, response?: Response): SynodError {
  const retryAfter = response?.headers.get("Retry-After") ?? "";
  const askedMs = Number(retryAfter) * 1000 || Date.parse(retryAfter) - Date.now() || 0;
  const retryAfterMs = Math.min(Math.max(0, askedMs), maxRetryAfterMs);
  let problem: Problem | undefined;
  try {
    problem = parseJson<Problem>(text);
  } catch {
    // It is a proxy's page.
  }
  if (typeof problem?.code !== "string" || typeof problem.status !== "number") {
    const status = response?.status;
    // Only Synod's own word counts as a verdict, but a proxy may well limit sizes or check tokens.
    if (status !== 413 && status !== 401) {
      return new SynodError("bad_reply", `status ${status} from a proxy`, { retry: "may_have_run", retryAfterMs });
    }
    problem = {
      status,
      code: status === 413 ? "too_large" : "unauthenticated",
      detail: `status ${status} from a proxy`,
    };
  }
  const { status, code, detail } = problem;
  if (status === 401 || isBusy(problem))
    return new SynodError(code, detail, { problem, retry: "not_run", retryAfterMs });
  return new SynodError(code, detail, status > 500 ? { problem, retry: "may_have_run", retryAfterMs } : { problem });
}
