import { type SynodError, toSynodError } from "@sdk/error";
import { useRef, useState } from "preact/hooks";

export interface Action<T> {
  readonly busy?: boolean;
  readonly outcome?: T;
  readonly error?: SynodError;
  /** Does nothing while the last run is under way. `work` must be safe to repeat. */
  readonly run: (work: () => Promise<T>) => void;
  /** Repeats the last work. */
  readonly again: () => void;
}

/** Tracks something that the user has asked for. */
export function useAction<T>(): Action<T> {
  const [state, setState] = useState<Pick<Action<T>, "busy" | "outcome" | "error">>({});
  const last = useRef<{ work?: () => Promise<T>; busy?: boolean }>({}).current;
  const run = async (work = last.work) => {
    if (last.busy || !work) return;
    Object.assign(last, { work, busy: true });
    setState({ busy: true });
    try {
      setState({ outcome: await work() });
    } catch (cause) {
      setState({ error: toSynodError(cause) });
    }
    last.busy = false;
  };
  return { ...state, run, again: () => run() };
}
