import type { SynodError } from "./error.js";

export interface Timing {
  /** How long a node may stay silent before the next is tried. 15,000 by default. */
  readonly timeoutMs: number;
  /** The first pause after a failure, which doubles up to 64 times its length. 200 by default. */
  readonly backoffMs: number;
  /** How often a command is sent before `call` gives up. 5 by default. */
  readonly attempts: number;
  /** The app's `retention.keys`: a stored key that is older is not sent again. 90 days by default. */
  readonly keyLifetimeMs: number;
  /** Only the age of stored keys is read from it. */
  readonly now: () => number;
}

export const defaultTiming: Timing = {
  timeoutMs: 15_000,
  backoffMs: 200,
  attempts: 5,
  keyLifetimeMs: 90 * 86_400_000,
  now: Date.now,
};

/** Waits after a failure, with jitter, so that devices that failed together come back apart. */
export function backOff(timing: Timing, failures: number, error: SynodError, signal: AbortSignal): Promise<void> {
  const pauseMs = timing.backoffMs * 2 ** Math.min(failures, 6) * (0.5 + Math.random() / 2);
  return new Promise((resolve) => {
    if (signal.aborted) return resolve();
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      globalThis.removeEventListener?.("online", wake);
      resolve();
    };
    const timer = setTimeout(wake, error.retryAfterMs + pauseMs);
    signal.addEventListener("abort", wake);
    if (!error.retryAfterMs) globalThis.addEventListener?.("online", wake);
  });
}
