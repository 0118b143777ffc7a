import { createParser, type EventSourceMessage } from "eventsource-parser";
import { SynodError, toSynodError } from "../error.js";
import { parseJson } from "../json.js";
import { problemError, type Reply, type Request, type Transport } from "../transport.js";
import type { Conflict, Page, Receipt, Result } from "../wire.js";
import { applyGroupList, applyPage } from "./pages.js";
import { everyRecord, type State } from "./state.js";
import { splitKey } from "./write.js";

const heartbeatMs = 15_000;
const pollSeconds = 25;
const pollsBeforeStreaming = 100;
const pageLimit = "5000";
// Past this many records, one list of every conflict is cheaper than a request for each.
const maxSingleLists = 8;

export type View = string | { readonly name: string; readonly params?: Readonly<Record<string, string>> };

/** A feed is named by its query, which is empty for the whole space. */
export function feedOf(view: View): string {
  const { name, params = {} } = typeof view === "string" ? { name: view } : view;
  const query = new URLSearchParams([
    ["view", name],
    ...Object.entries(params).map(([key, value]) => [`param.${key}`, value]),
  ]);
  query.sort();
  return `${query}`;
}

/** The revision that the feed has announced for each capability. */
export type Hints = [capability: string, revision: number][];

export function resetError(reason: string): SynodError {
  const problem = { status: 409, code: "reset_required", detail: reason, reason };
  return new SynodError(problem.code, reason, { problem });
}

/** Reads from the server into the state. */
export class Feeds {
  readonly #state: State;
  readonly #transport: Transport;
  readonly #hint: (hints: Hints) => Promise<void>;
  #pollsLeft = 0;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(state: State, transport: Transport, hint: (hints: Hints) => Promise<void>) {
    this.#state = state;
    this.#transport = transport;
    this.#hint = hint;
  }

  acknowledgement(): Promise<Reply<{ acknowledged?: number }>> {
    return this.#transport.send({ path: `replicas/${this.#state.identity.replica}` });
  }

  /** Learns which sequences the server has processed. */
  async hearAcknowledgement(): Promise<void> {
    const state = this.#state;
    const { body, epoch } = await this.acknowledgement();
    await state.database.transact(() => {
      this.#checkEpoch(epoch);
      state.amend({ acknowledged: Math.max(state.identity.acknowledged, body.acknowledged ?? 0) });
    });
  }

  /** The result in an edit's receipt, if the server has one from this replica. */
  async ownResult(id: string): Promise<Result | undefined> {
    try {
      const { body } = await this.#transport.send<Receipt>({ path: `receipts/${id}` });
      return body.mutation.replica === this.#state.identity.replica ? body.result : undefined;
    } catch (error) {
      if (toSynodError(error).code !== "not_found") throw error;
      return undefined;
    }
  }

  /** Takes a new store's first epoch, and throws the reset that any other calls for. */
  #checkEpoch(epoch: number): void {
    if (!epoch) return;
    if (epoch !== (this.#state.identity.epoch ?? epoch)) throw resetError("epoch_differs");
    this.#state.amend({ epoch });
  }

  pull(feed: string, cursor: string | undefined, request?: Partial<Request>): Promise<Reply<Page>> {
    const query = { ...Object.fromEntries(new URLSearchParams(feed)), cursor, limit: pageLimit, ...request?.query };
    return this.#transport.send({ ...request, path: "pull", query });
  }

  async catchUp(feeds = this.#state.feeds, signal?: AbortSignal): Promise<void> {
    const { positions } = this.#state;
    // Records of a view that the app no longer follows would stay for ever.
    if ([...positions.rows.keys()].some((feed) => !this.#state.feeds.includes(feed))) throw resetError("scope_changed");
    for (const feed of feeds) {
      let reply = await this.pull(feed, positions.get(feed)?.cursor, { signal });
      while (reply.body.more) {
        // The next page travels while this one is stored.
        const next = this.pull(feed, reply.body.cursor, { signal });
        next.catch(() => {});
        await this.#store(feed, reply.body, reply.epoch);
        reply = await next;
      }
      await this.#store(feed, reply.body, reply.epoch);
    }
  }

  /** Follows one feed until it fails or `signal` ends it. */
  async follow(feed: string, signal: AbortSignal, progress: (upToDate: boolean) => void): Promise<never> {
    await this.catchUp([feed], signal);
    await this.suspectConflicts();
    await this.listConflicts();
    progress(true);
    const take = async (page: Page, epoch: number) => {
      await this.#store(feed, page, epoch);
      progress(!page.more);
    };
    for (;;) {
      const cursor = this.#state.positions.get(feed)?.cursor;
      if (this.#pollsLeft > 0) {
        const reply = await this.pull(feed, cursor, {
          signal,
          query: { wait: `${pollSeconds}` },
          holdMs: pollSeconds * 1000,
        });
        this.#pollsLeft--;
        await take(reply.body, reply.epoch);
        continue;
      }
      await this.#stream(feed, cursor, signal, take).catch((cause) => {
        // A proxy that buffers the stream lets no heartbeat through.
        if (toSynodError(cause).code !== "timeout") throw cause;
        this.#pollsLeft = pollsBeforeStreaming;
      });
    }
  }

  async #stream(
    feed: string,
    cursor: string | undefined,
    signal: AbortSignal,
    take: (page: Page, epoch: number) => Promise<void>,
  ) {
    const events: EventSourceMessage[] = [];
    const parser = createParser({ onEvent: (event) => events.push(event) });
    const stream = async (text: string, epoch: number) => {
      parser.feed(text);
      for (const { event, data } of events.splice(0)) {
        if (event === "error") throw problemError(data);
        if (event === "page") await take(parseJson<Page>(data), epoch);
      }
    };
    await this.pull(feed, cursor, { signal, stream, headers: { Accept: "text/event-stream" }, pauseMs: heartbeatMs });
  }

  async #store(feed: string, page: Page, epoch: number): Promise<void> {
    const state = this.#state;
    if (typeof page.cursor !== "string") throw toSynodError("the page has no cursor");
    await this.#inTurn(() =>
      state.database.transact(() => {
        // A pull with no cursor is never told to reset.
        this.#checkEpoch(epoch);
        applyPage(state, feed, page);
      }),
    );
    const changes = page.commits?.flatMap((commit) => commit.changes ?? []) ?? [];
    const hints = changes.flatMap(
      (change): Hints => (change.kind === "projection" ? [[change.capability, change.state_revision]] : []),
    );
    if (hints.length > 0) await this.#hint(hints);
    if (!page.more && state.feeds.every((each) => state.positions.get(each))) await this.listConflicts();
  }

  /** Has the conflicts listed again if there are only views, which never tell of one. */
  async suspectConflicts(): Promise<void> {
    const { feeds, database, unlisted } = this.#state;
    if (!feeds.includes("")) await database.transact(() => unlisted.set(everyRecord, true));
  }

  /** Lists the conflicts that the feed has not told in full. */
  listConflicts(): Promise<void> {
    const state = this.#state;
    return this.#inTurn(async () => {
      const keys = [...state.unlisted.rows.keys()];
      const whole = keys.length > maxSingleLists || keys.includes(everyRecord);
      for (const key of whole ? [everyRecord] : keys) {
        const groups = await this.fetchConflicts(key);
        await state.database.transact(() => {
          applyGroupList(state, key, groups);
          for (const listed of whole ? keys : [key]) state.unlisted.set(listed, undefined);
        });
      }
    });
  }

  async fetchConflicts(key: string): Promise<Conflict[]> {
    const groups: Conflict[][] = [];
    let after: string | undefined;
    do {
      const query = { ...(key === everyRecord ? {} : splitKey(key)), after };
      const { body } = await this.#transport.send<{ groups?: Conflict[]; next?: string }>({ path: "conflicts", query });
      groups.push(body.groups ?? []);
      after = body.next;
    } while (after);
    return groups.flat();
  }

  /** A list of conflicts must not land on top of a page that is newer than it. */
  #inTurn<T>(step: () => Promise<T>): Promise<T> {
    const done = this.#turn.then(step);
    this.#turn = done.catch(() => {});
    return done;
  }
}
