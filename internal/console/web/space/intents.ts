/** The parts of the game's catalog that intents name. */
export interface Catalog {
  readonly currencies?: readonly string[];
  readonly characters?: readonly string[];
  readonly events?: readonly string[];
  readonly shop?: object;
  readonly banners?: object;
  readonly missions?: object;
  readonly rewards?: object;
}

/** An intent to start from. Only those of the game's commands are known. */
export function sampleIntent(command: string, catalog?: Catalog): string {
  if (!catalog) return "{}";
  const first = (section?: object) => Object.keys(section ?? {})[0] ?? "";
  const grant = { currencies: { [catalog.currencies?.[0] ?? ""]: 100 } };
  const samples = new Map<string, object>([
    ["engagement/track", { event: catalog.events?.[0] ?? "" }],
    ["mail/claim", { id: "" }],
    ["mail/send", { subject: "A gift", grant }],
    ["mission/activate", { run: "" }],
    ["mission/admit", { mission: first(catalog.missions) }],
    ["mission/cancel", { run: "" }],
    ["mission/complete", { run: "", outcome: "win", metrics: {} }],
    ["player/grant", { grant }],
    ["player/level_up", { character: catalog.characters?.[0] ?? "", items: {} }],
    ["rewards/claim", { reward: first(catalog.rewards) }],
    ["shop/purchase", { offer: first(catalog.shop), quantity: 1 }],
    ["summon/pull", { banner: first(catalog.banners), count: 1 }],
  ]);
  return JSON.stringify(samples.get(command) ?? {}, null, 2);
}
