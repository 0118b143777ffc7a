/** What a command's reply must hold, and whether it may be sent twice. */
export interface Policy {
  readonly required: readonly string[];
  /** True unless set, as in the app file. */
  readonly idempotent?: boolean;
}

const grants = (...others: string[]): Policy => ({
  required: ["characters", "economy", "inventory", "mail", ...others],
});

export const gamePolicies: Readonly<Record<string, Policy>> = {
  "shop/purchase": grants("rewards"),
  "summon/pull": grants("pity"),
  "stamina/refill": { required: ["economy", "stamina"] },
  "mission/admit": { required: ["missions", "stamina"] },
  "mission/activate": { required: ["missions"] },
  "mission/complete": grants("missions", "progression"),
  "mission/cancel": { required: ["missions", "stamina"] },
  "player/level_up": { required: ["characters", "economy", "inventory", "progression"] },
  "mail/claim": grants(),
  "rewards/claim": grants("rewards"),
  "engagement/check_in": grants("engagement"),
  "engagement/track": { required: ["engagement"], idempotent: false },
  "player/grant": grants(),
  "mail/send": { required: ["mail"] },
};
