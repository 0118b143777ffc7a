import { type SynodError, toSynodError } from "@sdk/error";
import type { Request } from "@sdk/transport";
import { useEffect, useRef, useState } from "preact/hooks";
import { useApi } from "./api";

const retryMs = 1000;

/** After a failure that may pass, `data` is what was last loaded. */
export interface Load<T> {
  readonly data?: T;
  readonly error?: SynodError;
}

export interface Refresh {
  /** The pause between loads. Without it, only a new stamp or a failure brings another. */
  readonly everyMs?: number;
  readonly stamp?: string;
}

/** Keeps what `key` names loaded, one attempt at a time. `load` is given what it last returned. */
export function useLoad<T>(
  key: string,
  load: (signal: AbortSignal, last?: T) => Promise<T>,
  { everyMs, stamp }: Refresh = {},
): Load<T> {
  const [state, setState] = useState<Load<T> & { key?: string }>({});
  const latest = useRef({ load, stamp });
  latest.current = { load, stamp };
  const wake = useRef(() => {});
  useEffect(() => wake.current(), [stamp]);

  useEffect(() => {
    const stop = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    let data: T | undefined;
    const attempt = async () => {
      const { load, stamp } = latest.current;
      let error: SynodError | undefined;
      clearTimeout(timer);
      wake.current = () => {};
      try {
        data = await load(stop.signal, data);
      } catch (cause) {
        error = toSynodError(cause);
        if (!error.retry) data = undefined;
      }
      if (stop.signal.aborted) return;
      setState({ key, data, error });
      wake.current = attempt;
      const pauseMs = error?.retry ? retryMs : stamp === latest.current.stamp ? everyMs : 0;
      if (pauseMs !== undefined) timer = setTimeout(attempt, pauseMs);
    };
    attempt();
    return () => {
      stop.abort();
      clearTimeout(timer);
      wake.current = () => {};
    };
  }, [key, everyMs]);

  return state.key === key ? state : {};
}

/** Keeps the reply to one request loaded. */
export function useGet<T>(path: string, query?: Request["query"], refresh?: Refresh): Load<T> {
  const api = useApi();
  return useLoad(JSON.stringify([path, query]), (signal) => api.send<T>({ path, query, signal }), refresh);
}
