import { useState } from "preact/hooks";
import { useApi } from "../api";
import { clock, count, exactly } from "../format";
import { useLoad } from "../load";
import { Empty, Loaded } from "../parts/notices";
import { Name, Value, Writer } from "../parts/values";
import { spaceLink } from "../route";
import type { Change, Commit } from "../wire";
import { sampleWrite } from "./sample";
import { advance, type Tail } from "./tail";

const maxChanges = 4;

export function Feed({ space }: { space: string }) {
  const api = useApi();
  const live = useLoad<Tail>(space, (signal, tail) => advance(api, space, signal, tail), { everyMs: 250 });
  const [paused, pause] = useState<Tail>();
  const [opened, open] = useState<number>();
  const list = (tail: Tail) => {
    if (tail.rows.length === 0) {
      return (
        <Empty title="Waiting for commits" command={sampleWrite(space)}>
          Each write to this space shows here as it happens. Try one:
        </Empty>
      );
    }
    const toggle = (commit: number) => {
      // What is being read must not scroll away.
      pause(tail);
      open(commit === opened ? undefined : commit);
    };
    const resume = () => {
      pause(undefined);
      open(undefined);
    };
    return (
      <>
        <div class="heading">
          <p class="row quiet">
            <span class={`pill ${paused || live.error ? "warn" : "good"}`}>
              {paused ? "Paused" : live.error ? "Reconnecting" : "Live"}
            </span>
            The latest {count(tail.rows.length, "commit")}
          </p>
          <button type="button" onClick={paused ? resume : () => pause(tail)}>
            {paused ? "Resume" : "Pause"}
          </button>
        </div>
        <ol class="card feed" aria-label="Commits">
          {tail.rows.map(({ commit }) => (
            <Row key={commit.commit} space={space} commit={commit} open={commit.commit === opened} toggle={toggle} />
          ))}
        </ol>
      </>
    );
  };
  return <Loaded load={paused ? { data: paused } : live}>{list}</Loaded>;
}

interface RowProps {
  readonly space: string;
  readonly commit: Commit;
  readonly open: boolean;
  readonly toggle: (commit: number) => void;
}

function Row({ space, commit, open, toggle }: RowProps) {
  // A write's verdict adds nothing to its effects, if it had any.
  const effects = commit.changes.filter(({ kind }) => kind !== "mutation");
  const changes = effects.length > 0 ? effects : commit.changes;
  return (
    <li>
      <button type="button" aria-expanded={open} onClick={() => toggle(commit.commit)}>
        #{exactly(commit.commit)}
      </button>
      <time class="quiet" dateTime={commit.time} title={commit.time}>
        {clock(commit.time)}
      </time>
      <Writer by={commit.provenance} />
      <div class="row changes">
        {changes.slice(0, maxChanges).map((change, i) => (
          <span key={i}>{describe(space, change)}</span>
        ))}
        {changes.length > maxChanges && <span class="quiet">and {exactly(changes.length - maxChanges)} more</span>}
      </div>
      {open && (
        <div class="box">
          <Value value={commit} />
        </div>
      )}
    </li>
  );
}

function describe(space: string, change: Change) {
  const line = (tone: string, verb: string, name: string, href?: string) => (
    <>
      <span class={`tag ${tone}`}>{verb}</span> <a href={href}>{<Name>{name}</Name>}</a>
    </>
  );
  switch (change.kind) {
    case "record": {
      const { collection, entity, version } = change.record;
      const href = spaceLink(space, "records", collection, entity);
      return line("good", version === 1 ? "created" : "changed", `${collection}/${entity}`, href);
    }
    case "deleted":
      return line("bad", "deleted", `${change.collection}/${change.entity}`);
    case "conflict": {
      const { collection, entity, field, open } = change.group;
      const name = `${collection}/${entity} ${field}`;
      return open ? line("warn", "conflict", name, spaceLink(space, "conflicts")) : line("good", "resolved", name);
    }
    case "mutation":
      return line("", change.result.status, change.result.reason ?? "");
    case "command":
      return line("accent", "command", change.name);
    case "projection":
      return line("", `revision ${change.state_revision}`, change.capability, spaceLink(space, "player"));
    default:
      return line("", change.kind, "");
  }
}
