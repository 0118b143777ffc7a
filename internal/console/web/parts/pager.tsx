import { link, type Route } from "../route";

/** The API pages only forwards, so the way back is remembered: each page's address, by that of the next. */
const earlier = new Map<string, string>();
const maxRemembered = 1000;

function remember(next: string, here: string) {
  earlier.set(next, here);
  for (const oldest of earlier.keys()) {
    if (earlier.size <= maxRemembered) break;
    earlier.delete(oldest);
  }
}

/** Links to the pages around this one. `param` is where the address keeps its place. */
export function Pager({ route, next, param = "after" }: { route: Route; next?: string; param?: string }) {
  const at = (after?: string) => link(route.path, { ...route.query, [param]: after });
  const after = route.query[param];
  if (!after && !next) return null;
  const previous = after && earlier.get(at(after));
  return (
    <nav class="pager row" aria-label="Pages">
      {after && previous !== at() && <a href={at()}>First</a>}
      {previous && <a href={previous}>Previous</a>}
      {next && (
        <a key="next" href={at(next)} onClick={() => remember(at(next), at(after))}>
          Next
        </a>
      )}
    </nav>
  );
}

/** Pages a list that the API sends whole. */
export function slicePage<T>(all: readonly T[], nameOf: (item: T) => string, { query }: Route, size: number) {
  const start = all.findIndex((item) => nameOf(item) === query.after) + 1;
  const items = all.slice(start, start + size);
  const last = items.at(-1);
  return { items, next: last !== undefined && start + size < all.length ? nameOf(last) : undefined };
}
