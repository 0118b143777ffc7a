import { isObject, member } from "../json.js";

export type Cost = Readonly<Record<string, number>>;

export interface Bundle {
  readonly currencies?: Cost;
  readonly items?: Readonly<Record<string, number>>;
  readonly characters?: readonly string[];
}

// Each shape is both the check of a snapshot and the source of its type.
type Check<T> = (value: unknown) => value is T;
type Checked<C> = C extends Check<infer T> ? T : never;

const count = (value: unknown): value is number => Number.isSafeInteger(value);
const text = (value: unknown): value is string => typeof value === "string";
const bundle = (value: unknown): value is Bundle => isObject(value);
const optionalBundle = (value: unknown): value is Bundle | undefined => value === undefined || isObject(value);
const runState = (value: unknown): value is "admitted" | "active" => text(value);

function orNull<T>(check: Check<T>): Check<T | null> {
  return (value): value is T | null => value === null || check(value);
}

function list<T>(check: Check<T>): Check<readonly T[]> {
  return (value): value is T[] => Array.isArray(value) && value.every(check);
}

function object<Shape extends Record<string, Check<unknown>>>(shape: Shape) {
  return (value: unknown): value is { readonly [Name in keyof Shape]: Checked<Shape[Name]> } =>
    isObject(value) && Object.entries(shape).every(([name, check]) => check(member(value, name)));
}

export const gameShapes = {
  characters: object({ characters: list(object({ character: text, level: count, xp: count })) }),
  economy: object({ balances: list(object({ currency: text, amount: count })) }),
  engagement: object({ streak: count, last_check_in: orNull(text), events: list(object({ event: text, count })) }),
  inventory: object({ items: list(object({ item: text, count })) }),
  mail: object({ messages: list(object({ id: text, subject: text, grant: bundle })) }),
  missions: object({
    run: orNull(object({ run: text, mission: text, state: runState, expires_at: text, drops: optionalBundle })),
    cleared: list(object({ mission: text, stars: count, clears: count })),
  }),
  pity: object({ banners: list(object({ banner: text, count })) }),
  progression: object({ total_xp: count, levels_gained: count, stars: count }),
  rewards: object({ claimed: list(text), purchases: list(object({ offer: text, count })) }),
  stamina: object({ current: count, max: count, next_at: orNull(text) }),
};

export type GameSnapshots = {
  readonly [Name in keyof typeof gameShapes]: Checked<(typeof gameShapes)[Name]> & { readonly revision: number };
};
