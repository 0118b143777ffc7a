import { SynodError, toSynodError } from "../error.js";
import { newId } from "../id.js";
import type { Hints } from "./feeds.js";
import type { ConflictReport } from "./sender.js";
import type { Health } from "./syncer.js";

/** What the tab that syncs tells every tab, itself included. */
export type News =
  | { readonly kind: "health"; readonly health: Health }
  | { readonly kind: "conflict"; readonly report: ConflictReport }
  | { readonly kind: "hints"; readonly hints: Hints }
  | { readonly kind: "reset" };

type Message =
  | News
  | { kind: "stored" | "joined" | "leading" }
  | { kind: "sync"; id: string }
  | { kind: "synced"; id: string; error?: Health["error"] };

interface Tab {
  lead(): void;
  sync(): Promise<void>;
  /** Reads what other tabs have stored. */
  refresh(): Promise<void>;
  hear(news: News): void | Promise<void>;
}

/**
 * The tabs that share a store. The one that holds the Web Lock syncs for all, and when it closes
 * the browser hands the lock to the next. A store that cannot be shared has one tab, which leads.
 */
export class Tabs {
  readonly #name: string | undefined;
  readonly #tab: Tab;
  readonly #asks = new Map<string, (error?: Health["error"]) => void>();
  #channel: BroadcastChannel | undefined;
  #leading = false;
  #health: Health | undefined;
  #release = () => {};

  constructor(name: string | undefined, tab: Tab) {
    this.#name = name;
    this.#tab = tab;
  }

  join(closed: AbortSignal): void {
    if (!this.#name) {
      this.#lead();
      return;
    }
    this.#channel = new BroadcastChannel(this.#name);
    this.#channel.onmessage = ({ data }) => this.#receive(data).catch(() => {});
    this.#post({ kind: "joined" });
    // Another tab may have stored something before this one was listening.
    this.#tab.refresh().catch(() => {});
    const hold = async () => {
      await this.#tab.refresh().catch(() => {});
      if (closed.aborted) return;
      await new Promise<void>((release) => {
        this.#release = release;
        this.#lead();
      });
    };
    // It rejects only when the space closes first.
    navigator.locks.request(this.#name, { signal: closed }, hold).catch(() => {});
  }

  #lead(): void {
    this.#leading = true;
    this.#tab.lead();
    this.#post({ kind: "leading" });
    for (const [id, answer] of this.#asks) {
      this.#asks.delete(id);
      this.#syncHere().then(answer);
    }
  }

  stored(): void {
    this.#post({ kind: "stored" });
  }

  async tell(news: News): Promise<void> {
    if (news.kind === "health") this.#health = news.health;
    this.#post(news);
    await this.#tab.hear(news);
  }

  async sync(): Promise<void> {
    if (this.#leading) return this.#tab.sync();
    const id = newId();
    const error = await new Promise<Health["error"]>((answer) => {
      this.#asks.set(id, answer);
      this.#post({ kind: "sync", id });
    });
    this.#asks.delete(id);
    if (error) throw new SynodError(error.code, error.message);
    await this.#tab.refresh();
  }

  #syncHere(): Promise<Health["error"]> {
    return this.#tab.sync().then(
      () => undefined,
      (cause) => ({ code: toSynodError(cause).code, message: toSynodError(cause).message }),
    );
  }

  async #receive(message: Message): Promise<void> {
    switch (message.kind) {
      case "stored":
        return this.#tab.refresh();
      case "joined":
        return this.#health && this.#post({ kind: "health", health: this.#health });
      case "leading":
        for (const id of this.#asks.keys()) this.#post({ kind: "sync", id });
        return;
      case "sync":
        if (this.#leading) {
          const error = await this.#syncHere();
          // The next leader answers for one that is closing.
          if (error?.code !== "closed") this.#post({ kind: "synced", id: message.id, error });
        }
        return;
      case "synced":
        return this.#asks.get(message.id)?.(message.error);
      default:
        // News must not overtake the rows that it is about.
        await this.#tab.refresh();
        return this.#tab.hear(message);
    }
  }

  #post(message: Message): void {
    this.#channel?.postMessage(message);
  }

  leave(): void {
    for (const answer of this.#asks.values()) answer({ code: "closed", message: "the space is closed" });
    this.#channel?.close();
    this.#channel = undefined;
    // A sync after this fails by itself, with no leader to wait for.
    this.#leading = true;
    this.#release();
  }
}
