import type { SynodError } from "@sdk/error";
import type { ComponentChildren } from "preact";
import type { Action } from "../action";
import type { Load } from "../load";

export type Tone = "good" | "warn" | "bad";

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === "good" ? "status" : "alert"}>
      {children}
    </div>
  );
}

/** Says that there is nothing to show, and what to do about it. */
export function Empty({ title, command, children }: { title: string; command?: string; children: ComponentChildren }) {
  return (
    <div class="card empty">
      <h2>{title}</h2>
      <p class="quiet">{children}</p>
      {command && <pre class="box">{command}</pre>}
    </div>
  );
}

export function NoSuchPage() {
  return <Empty title="There is no such page">Check the address, or choose a page above.</Empty>;
}

export function explain({ code, message, problem, retry }: SynodError): string {
  if (!problem && retry) return "The node that serves this page is not answering.";
  if (code === "unavailable") return `The cluster cannot answer now: ${message}.`;
  const sentence = message.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/\.$/, "");
  return problem ? `${sentence} (${code}).` : `${sentence}.`;
}

/** Shows what was loaded, or why it was not. */
export function Loaded<T>({
  load: { data, error },
  children,
}: {
  load: Load<T>;
  children: (data: T) => ComponentChildren;
}) {
  // The page's own banner speaks for a node that is out of reach.
  const unreachable = error?.code === "network";
  return (
    <>
      {error && !unreachable && (
        <Notice tone={error.retry ? "warn" : "bad"}>
          {explain(error)} {error.retry && "Trying again…"}
        </Notice>
      )}
      {data !== undefined ? children(data) : (!error || unreachable) && <p class="loading quiet">Loading…</p>}
    </>
  );
}

/** Shows why a write failed, and offers to repeat it where that can help. */
export function WriteFailure({ action: { error, again } }: { action: Pick<Action<unknown>, "error" | "again"> }) {
  if (!error) return null;
  return (
    <Notice tone="bad">
      <span>
        {explain(error)} {error.retry === "may_have_run" && "It may have been applied. A retry never applies it twice."}
      </span>
      {error.retry && (
        <button type="button" onClick={again}>
          Retry
        </button>
      )}
    </Notice>
  );
}
