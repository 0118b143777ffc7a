import { gamePolicies, type Policy } from "./game/policies.js";
import { gameShapes } from "./game/snapshots.js";
import type { Rules } from "./projections/validate.js";
import type { View } from "./replica/feeds.js";
import type { Rebase } from "./replica/sender.js";
import type { Store } from "./store/store.js";
import type { Timing } from "./timing.js";
import type { Connection } from "./transport.js";

const maxOpaqueSlots = 64;
// The server's limit on a capability, and room for its revision.
const defaultSlotBytes = (1 << 20) + 64;

export interface SpaceOptions extends Connection, Partial<Timing> {
  /** Give each actor and space a store of its own. */
  readonly store: Store;
  /** Pull these views, instead of the whole space. */
  readonly views?: readonly View[];
  /** If false, nothing is pushed or pulled until `sync` is called. */
  readonly live?: boolean;
  /** Settles conflicts in the app, instead of keeping both values on the server. */
  readonly rebase?: Rebase;
  /** The app's own commands. The game's are built in. */
  readonly policies?: Readonly<Record<string, Policy>>;
  /** The capabilities to hold. By default the game's ten, and those that `policies` require. */
  readonly slots?: readonly string[];
  /** Capabilities that replies may hold, though the app has no slot for them. */
  readonly listed?: readonly string[];
  /** The bound on an opaque snapshot. By default the server's: 1 MiB, and its revision. */
  readonly maxSlotBytes?: number;
}

export function checkOptions({ urls, space, views }: SpaceOptions): void {
  if (!Array.isArray(urls) || urls.length === 0) throw new TypeError("urls must list at least one node");
  for (const url of urls)
    if (!/^(https?:\/\/|\/)/.test(url)) throw new TypeError(`${url} must start with http:// or https://`);
  if (!space) throw new TypeError("space must name a space");
  if (views?.length === 0) throw new TypeError("views is empty: leave it out to pull the whole space");
}

export function policiesOf(options: SpaceOptions): Record<string, Policy> {
  return { ...gamePolicies, ...options.policies };
}

export function slotRulesOf({
  policies = {},
  slots,
  listed = [],
  maxSlotBytes = defaultSlotBytes,
}: SpaceOptions): Rules {
  const usual = [...Object.keys(gameShapes), ...Object.values(policies).flatMap((policy) => policy.required)];
  const held = new Set(slots ?? usual);
  if ([...held].filter((name) => !Object.hasOwn(gameShapes, name)).length > maxOpaqueSlots) {
    throw new TypeError(`at most ${maxOpaqueSlots} slots may be opaque`);
  }
  return { slots: held, known: new Set([...usual, ...held, ...listed]), maxSlotBytes };
}
