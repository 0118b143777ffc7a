import type { Bundle, Cost, Delivery } from "@synod/client";

export function named(id: string): string {
  return id.charAt(0).toUpperCase() + id.slice(1).replaceAll("_", " ");
}

export function price(cost: Cost = {}): string {
  return Object.entries(cost)
    .map(([currency, amount]) => `${amount} ${currency}`)
    .join(" + ");
}

export function contents({ currencies, items = {}, characters = [] }: Bundle = {}): string {
  const things = Object.entries(items).map(([item, count]) => `${count} × ${named(item)}`);
  return [...characters.map(named), price(currencies), ...things].filter(Boolean).join(", ");
}

export function delivery({ granted, mailed }: Delivery): string {
  return [
    contents(granted) && `You got ${contents(granted)}.`,
    contents(mailed) && `Mailed to you: ${contents(mailed)}.`,
  ].join(" ");
}

export function stars(earned: number): string {
  return "★".repeat(earned);
}
