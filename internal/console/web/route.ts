import { useEffect, useState } from "preact/hooks";

export type Query = Readonly<Record<string, string | undefined>>;

/** A place in the console. It lives in the address's fragment, which reaches no server. */
export interface Route {
  readonly path: readonly string[];
  readonly query: Query;
}

export function link(path: readonly string[], query: Query = {}): string {
  const pairs = Object.entries(query).filter((pair): pair is [string, string] => Boolean(pair[1]));
  return `#/${path.map(encodeURIComponent).join("/")}${pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : ""}`;
}

export const spaceLink = (...path: string[]) => link(["spaces", ...path]);

const nowhere: Route = { path: ["nowhere"], query: {} };

function current(): Route {
  const [, path = "", query] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  try {
    const parts = path.split("/").filter(Boolean).map(decodeURIComponent);
    // No id is "." or "..", which would change the path of a request.
    if (parts.some((part) => /^\.\.?$/.test(part))) return nowhere;
    return { path: parts, query: Object.fromEntries(new URLSearchParams(query)) };
  } catch {
    return nowhere;
  }
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const follow = () => setRoute(current());
    // The address may have changed since the first render.
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}
