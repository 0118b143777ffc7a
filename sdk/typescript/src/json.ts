import { parse } from "lossless-json";

/** A JSON value. An integer past 2^53 is a bigint. */
export type Json = null | boolean | number | bigint | string | readonly Json[] | JsonObject;
export type JsonObject = { readonly [member: string]: Json };

// The built-in parser is several times faster, and exact when no number is this long.
const longNumber = /(?:^|[:,[])\s*-?[\d.]{16}/;

export function parseJson<T = Json>(text: string): T {
  return (longNumber.test(text) ? parse(text, null, exactNumber) : JSON.parse(text)) as T;
}

function exactNumber(text: string): number | bigint {
  const rounded = Number(text);
  if (Math.abs(rounded) <= Number.MAX_SAFE_INTEGER || !Number.isFinite(rounded)) return rounded;
  const [, whole, fraction = "", exponent = "0"] = /^(-?\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(text) ?? [];
  const zeros = Number(exponent) - fraction.length;
  return zeros < 0 ? rounded : BigInt(whole + fraction + "0".repeat(zeros));
}

/** Encodes values that are known to be JSON. */
export function stringifyJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    return stringifyStrictly(value);
  }
}

/** Encodes an app's value, and throws a TypeError where JSON.stringify would change it in silence. */
function stringifyStrictly(value: unknown): string {
  if (typeof value === "bigint") return String(value);
  if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) {
    return JSON.stringify(value);
  }
  if (Array.isArray(value)) return `[${Array.from(value, stringifyStrictly)}]`;
  if (Object.prototype.toString.call(value) !== "[object Object]") {
    throw new TypeError(`${String(value)} is not a JSON value`);
  }
  const members = Object.entries(value as object).filter(([, member]) => member !== undefined);
  return `{${members.map(([name, member]) => `${JSON.stringify(name)}:${stringifyStrictly(member)}`)}}`;
}

/** A copy that later changes to the app's value cannot reach. */
export function copyJson<T = Json>(value: unknown): T {
  return parseJson<T>(stringifyStrictly(value));
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads a member whose name came from outside, and may be "constructor". */
export function member<T>(object: Readonly<Record<string, T>> | undefined, name: string): T | undefined {
  return object && Object.hasOwn(object, name) ? object[name] : undefined;
}

export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  const names = Object.keys(a);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    names.length === Object.keys(b).length &&
    names.every((name) => sameJson((a as JsonObject)[name], member(b as JsonObject, name)))
  );
}
