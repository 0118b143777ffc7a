// Follows the end of a space's feed. However busy the space, it holds and downloads a bounded amount.
import { toSynodError } from "@sdk/error";
import { type Api, spacePath } from "../api";
import { parseExactly } from "../exact";
import type { Commit } from "../wire";

const maxCommits = 100;
const maxHeldChars = 8 << 20;
const waitSeconds = 20;

export interface Tail {
  /** Newest first, each with its share of its page's length. */
  readonly rows: readonly { readonly commit: Commit; readonly chars: number }[];
  readonly cursor: string;
}

interface Page {
  readonly commits: readonly Commit[];
  readonly cursor: string;
  readonly more: boolean;
}

/** Waits for commits after `tail`. It jumps ahead rather than read more than a page of them. */
export async function advance(
  api: Api,
  space: string,
  signal: AbortSignal,
  tail?: Tail,
  back = maxCommits,
): Promise<Tail> {
  const query = {
    cursor: tail?.cursor ?? `last:${back}`,
    limit: String(maxCommits),
    wait: String(tail ? waitSeconds : 0),
  };
  let text: string;
  try {
    text = await api.text({ path: spacePath(space, "pull"), query, signal, holdMs: waitSeconds * 1000 });
  } catch (cause) {
    if (!tail || toSynodError(cause).code !== "reset_required") throw cause;
    return advance(api, space, signal);
  }
  const { commits, cursor, more } = parseExactly<Page>(text);
  // As many as this page held are likely to fit the next.
  const fit = Math.max(1, commits.length);
  if (more && (tail || fit < back)) return advance(api, space, signal, undefined, fit);

  const fresh = commits.map((commit) => ({ commit, chars: text.length / commits.length })).reverse();
  let held = 0;
  const rows = [...fresh, ...(tail?.rows ?? [])].slice(0, maxCommits).filter(({ chars }) => {
    held += chars;
    return held - chars < maxHeldChars;
  });
  return { rows, cursor };
}
