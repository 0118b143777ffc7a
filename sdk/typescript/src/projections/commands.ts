import { SynodError, toSynodError } from "../error.js";
import type { Policy } from "../game/policies.js";
import { newId } from "../id.js";
import { type Json, type JsonObject, member, stringifyJson } from "../json.js";
import { backOff, type Timing } from "../timing.js";
import type { Reply, Transport } from "../transport.js";
import type { Projections } from "./projections.js";
import { type Envelope, incomplete, validate } from "./validate.js";

/** The command may or may not have run. Its slots are marked for reconciliation. */
export interface UnknownOutcome {
  readonly kind: "unknown";
  readonly key: string;
  /** Calling again with `key` is safe, and gives the outcome. */
  readonly canResume: boolean;
  /** `projections.reconcile()` will show the state, whichever way it went. */
  readonly canSync: boolean;
  readonly error: SynodError;
}

export type Outcome<Result = Json> =
  /** It ran, and the slots show it. */
  | { readonly kind: "done"; readonly key: string; readonly result: Result; readonly replayed: boolean }
  /** The command's own rules said no, and nothing changed. */
  | { readonly kind: "refused"; readonly key: string; readonly error: SynodError }
  /** It did not run; or it did, and its reply was not valid. `error.code` says which. */
  | { readonly kind: "failed"; readonly key: string; readonly error: SynodError }
  | UnknownOutcome;

export function checkKey(key: string): void {
  if (!/^[!-~]+$/.test(key)) throw new TypeError("a key must be printable ASCII, to travel in a header");
}

/** Sends commands, and applies their replies to the slots. */
export class Commands {
  readonly #transport: Transport;
  readonly #projections: Projections;
  readonly #policies: Readonly<Record<string, Policy>>;
  readonly #timing: Timing;
  readonly #closed: AbortSignal;
  readonly #purchaseSyncs = new Map<string, Promise<void>>();

  constructor(
    transport: Transport,
    projections: Projections,
    policies: Record<string, Policy>,
    timing: Timing,
    closed: AbortSignal,
  ) {
    this.#transport = transport;
    this.#projections = projections;
    this.#policies = policies;
    this.#timing = timing;
    this.#closed = closed;
  }

  policy(command: string): Policy | undefined {
    return member(this.#policies, command);
  }

  /** Without a policy, the client cannot know whether a resend is safe. */
  declared(command: string): Policy {
    const policy = this.policy(command);
    if (!policy) throw new SynodError("undeclared_command", `declare ${command} in the option "policies"`);
    return policy;
  }

  /** Marks the slots that a command may have changed. */
  doubt(command: string): void {
    this.#projections.slots.mark(this.declared(command).required);
  }

  async call<Result>(command: string, intent: JsonObject, key = newId()): Promise<Outcome<Result>> {
    const { required, idempotent = true } = this.declared(command);
    checkKey(key);
    const unknown = (error: SynodError, canResume: boolean): UnknownOutcome => {
      this.doubt(command);
      return {
        kind: "unknown",
        key,
        canResume,
        canSync: required.some((name) => this.#projections.slots.names.has(name)),
        error,
      };
    };
    return this.#projections.whileCalling(async () => {
      let mayHaveRun = false;
      for (let failures = 0; ; failures++) {
        const requestedAt = this.#projections.slots.tick();
        const reply = await this.#send(command, intent, key).catch(toSynodError);
        if (!(reply instanceof SynodError)) {
          const error = await this.#apply(command, key, reply, requestedAt);
          if (error) return { kind: "failed", key, error };
          return { kind: "done", key, result: reply.body.result as Result, replayed: reply.body.replayed === true };
        }
        const error = reply;
        if (error.problem?.status === 422) return { kind: "refused", key, error };
        if (error.code === "receipt_pruned") return unknown(error, false);
        mayHaveRun ||= error.retry === "may_have_run" || error.code === "closed";
        if (!error.retry || failures + 1 >= this.#timing.attempts || (mayHaveRun && !idempotent)) {
          // An attempt that had run would have been replayed instead.
          const neverRan = /^(unknown_command|invalid_request|script_failed|identity_reused)$/.test(error.code);
          return mayHaveRun && !neverRan ? unknown(error, idempotent) : { kind: "failed", key, error };
        }
        await backOff(this.#timing, failures, error, this.#closed);
      }
    });
  }

  /** One attempt for a stored command. It has run if this returns, even if its reply was not valid. */
  sendStored(command: string, intent: JsonObject, key: string, epoch: number | undefined): Promise<void> {
    return this.#projections.whileCalling(async () => {
      const requestedAt = this.#projections.slots.tick();
      const reply = await this.#send(command, intent, key, epoch);
      if (await this.#apply(command, key, reply, requestedAt)) this.doubt(command);
    });
  }

  #send(command: string, intent: JsonObject, key: string, epoch?: number): Promise<Reply<Envelope>> {
    const headers = {
      ...this.#projections.headers,
      "Idempotency-Key": key,
      ...(epoch ? { "Synod-Epoch": `${epoch}` } : {}),
    };
    const path = `commands/${command.split("/").map(encodeURIComponent).join("/")}`;
    return this.#transport.send({ path, headers, body: stringifyJson(intent) });
  }

  /** Returns why the reply could not be applied. */
  async #apply(
    command: string,
    key: string,
    { body, text, epoch }: Reply<Envelope>,
    requestedAt: number,
  ): Promise<SynodError | undefined> {
    const projections = this.#projections;
    const { required } = this.declared(command);
    try {
      const batch = validate(body, text, "command", required, projections.rules);
      // A replay shows the past, so it clears no mark.
      const covers = body.replayed ? [] : batch.map(({ capability }) => capability);
      if (projections.slots.apply(body.mutation_id ?? key, batch, epoch, covers, requestedAt)) {
        await projections.refresh([...projections.slots.names]);
      }
      return undefined;
    } catch (cause) {
      const error = toSynodError(cause);
      if (command !== "shop/purchase" || error.code !== incomplete) return error;
      if (!this.#purchaseSyncs.has(key)) this.doubt(command);
      const sync =
        this.#purchaseSyncs.get(key) ?? projections.sync(required).finally(() => this.#purchaseSyncs.delete(key));
      this.#purchaseSyncs.set(key, sync);
      await sync.catch(() => {});
      return required.every((name) => projections.get(name) && !projections.slots.marks.has(name)) ? undefined : error;
    }
  }
}
