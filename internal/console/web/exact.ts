// JSON whose numbers are never rounded. The client's own parser keeps only integers whole.

declare global {
  interface JSON {
    parse(text: string, reviver: (name: string, value: unknown, context: { source: string }) => unknown): unknown;
    rawJSON(text: string): unknown;
    isRawJSON(value: unknown): boolean;
  }
}

export const canBeExact = "rawJSON" in JSON;

// A reviver is many times slower, and only a long number or an exponent needs one.
const roundable = /(?:^|[:,[])\s*-?(?:[\d.]{16}|[\d.]+e)/i;

/** A number that a float would respell becomes an opaque value, which JSON.stringify writes as it came. */
export function parseExactly<T>(text: string): T {
  if (!roundable.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_name, value, { source }) =>
    typeof value === "number" && String(value) !== source ? JSON.rawJSON(source) : value,
  ) as T;
}
