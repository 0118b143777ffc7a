import type { Outcome } from "../projections/commands.js";
import type { Bundle, Cost } from "./snapshots.js";

export interface Delivery {
  readonly granted: Bundle;
  readonly mailed: Bundle;
}

export interface Paid {
  readonly receipt: Delivery & { readonly spent: Cost };
}

/** The total that the player was shown. Any other is refused with `price_changed`. */
interface Priced {
  readonly expected_cost: Cost;
}

type Named<T> = Readonly<Record<string, T>>;

/** The parts of the catalog that a page shows. */
export interface Catalog {
  readonly items?: Named<{ stack?: number; xp?: number }>;
  readonly levels?: readonly { xp: number; cost?: Cost }[];
  readonly stamina?: { max: number; regain_seconds: number; refill_cost?: Cost };
  readonly shop?: Named<{ cost?: Cost; grant: Bundle; limit?: number }>;
  readonly banners?: Named<{
    cost?: Cost;
    pity?: number;
    pool: readonly { weight: number; rare?: boolean; grant: Bundle }[];
  }>;
  readonly missions?: Named<{
    after?: string;
    stamina?: number;
    min_seconds?: number;
    rewards?: Bundle;
    first_clear?: Bundle;
  }>;
  readonly rewards?: Named<{ requires?: Named<number>; grant: Bundle }>;
}

export interface CallOptions {
  /** The key of an earlier call whose outcome is unknown, to resume it. */
  readonly key?: string;
}

export type Call = <Result>(command: string, intent: object, options?: CallOptions) => Promise<Outcome<Result>>;

/** The game's commands. Their results are for display; state comes from the slots. */
export function gameOn(call: Call, callJournaled: Call, catalog: () => Promise<Catalog>) {
  const command =
    <Intent extends object, Result>(name: string, send = call) =>
    (intent: Intent, options?: CallOptions) =>
      send<Result>(name, intent, options);
  return {
    catalog,
    purchase: command<{ offer: string; quantity?: number } & Priced, Paid>("shop/purchase"),
    summon: command<{ banner: string; count?: number } & Priced, Paid & { draws: { grant: Bundle; rare: boolean }[] }>(
      "summon/pull",
    ),
    refillStamina: command<Priced, Paid>("stamina/refill"),
    admitMission: command<{ mission: string }, { run: string }>("mission/admit"),
    activateMission: command<{ run: string }, { run: string }>("mission/activate"),
    completeMission: command<
      { run: string; outcome: "win" | "loss"; metrics?: Named<number> },
      Delivery & { stars: number }
    >("mission/complete"),
    cancelMission: command<{ run: string }, { refunded: boolean }>("mission/cancel"),
    /** Journaled: after a lost reply or a restart, the space sends it again under the same key. */
    levelUp: command<{ character: string; items?: Named<number> } & Partial<Priced>, Paid & { levels_gained: number }>(
      "player/level_up",
      callJournaled,
    ),
    claimMail: command<{ id: string }, Delivery>("mail/claim"),
    claimReward: command<{ reward: string }, Delivery>("rewards/claim"),
    checkIn: (options?: CallOptions) => call<Delivery>("engagement/check_in", {}, options),
    track: command<{ event: string }, object>("engagement/track"),
    grant: command<{ grant: Bundle; reference?: string }, Delivery>("player/grant"),
    sendMail: command<{ subject: string; grant: Bundle }, { id: string }>("mail/send"),
  };
}

export type Game = ReturnType<typeof gameOn>;
