import { type Conflict, type Item, indexedDbStore, newId, open, type Space } from "@synod/client";
import { useConflicts, useFailed, useRecords, useStatus } from "@synod/client/react";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { token, urls, user } from "../backend/session.js";

interface Todo {
  title: string;
  done?: boolean;
  author?: string;
}
type Todos = Space<{ todos: Todo }>;

const root = createRoot(document.getElementById("app") as HTMLElement);
const friend = user === "ana" ? "bo" : "ana";
const statusText = { offline: "Offline", syncing: "Syncing", up_to_date: "Up to date", denied: "No access" };

async function start(live: boolean, previous?: Todos) {
  await previous?.close();
  const space = await open<{ todos: Todo }>({
    urls,
    token,
    space: "todo",
    store: indexedDbStore(`todo-${user}`),
    live,
  });
  root.render(<App space={space} live={live} />);
}

function App({ space, live }: { space: Todos; live: boolean }) {
  const todos = useRecords(space, "todos");
  const conflicts = useConflicts(space);
  const { status, pending } = useStatus(space);
  const add = (form: FormData) => {
    const title = String(form.get("title")).trim();
    // Ids begin with the time, so the list keeps the order of writing.
    if (title) space.create("todos", newId(), { title, done: false, author: user });
  };
  return (
    <>
      <header>
        <h1>Shared list</h1>
        <output className={status} title={space.error()?.message}>
          {statusText[status]}
          {pending > 0 && ` · ${pending} waiting`}
        </output>
      </header>
      <form action={add}>
        <input name="title" aria-label="New to-do" placeholder="What needs doing?" maxLength={200} autoComplete="off" />
        <button type="submit" className="primary">
          Add
        </button>
      </form>
      <Failures space={space} />
      {todos.length === 0 && <p className="empty">Nothing to do yet. What you add is saved on this device first.</p>}
      <ul>
        {todos.map((todo) => (
          <li key={todo.entity}>
            <Row space={space} todo={todo} />
            {conflicts
              .filter(({ entity }) => entity === todo.entity)
              .map((conflict) => (
                <Question key={conflict.id} space={space} conflict={conflict} />
              ))}
          </li>
        ))}
      </ul>
      <footer>
        <label>
          <input type="checkbox" checked={!live} onChange={() => start(!live, space)} /> Work offline
        </label>
        <p>
          You are <b>{user}</b>. To see a conflict,{" "}
          <a href={`/?user=${friend}`} target="_blank" rel="noreferrer">
            open the list as {friend}
          </a>
          , work offline here, rename one item in both tabs, and come back online.
        </p>
      </footer>
    </>
  );
}

function Row({ space, todo: { entity, fields } }: { space: Todos; todo: Item<Todo> }) {
  const [draft, setDraft] = useState<string>();
  const save = async () => {
    const title = draft?.trim();
    if (title && title !== fields.title) await space.update("todos", entity, { title });
    setDraft(undefined);
  };
  return (
    <div className={fields.done ? "row done" : "row"}>
      <input
        type="checkbox"
        aria-label={`Done: ${fields.title}`}
        checked={fields.done ?? false}
        onChange={(event) => space.update("todos", entity, { done: event.target.checked })}
      />
      <input
        className="title"
        aria-label="Title"
        value={draft ?? fields.title}
        maxLength={200}
        onChange={(event) => setDraft(event.target.value)}
        onBlur={save}
        onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
      />
      <small>{fields.author}</small>
      <button
        type="button"
        className="quiet"
        aria-label={`Delete ${fields.title}`}
        onClick={() => space.delete("todos", entity)}
      >
        ×
      </button>
    </div>
  );
}

function Question({ space, conflict }: { space: Todos; conflict: Conflict }) {
  return (
    <fieldset>
      <legend>The {conflict.field} was changed in two places. Which one stays?</legend>
      {conflict.candidates.map(({ id, value, actor }) => (
        <button type="button" key={id} onClick={() => space.resolve(conflict, id)}>
          {String(value ?? "(nothing)")} <small>{actor === user ? "yours" : `from ${actor}`}</small>
        </button>
      ))}
    </fieldset>
  );
}

function Failures({ space }: { space: Todos }) {
  return useFailed(space).map((write) => {
    const title = write.kind !== "command" && write.operations.find(({ field }) => field === "title")?.value;
    return (
      <p key={write.id} role="alert">
        <span>
          {title ? `“${title}”` : "A change"} was not saved:{" "}
          {write.reason === "entity_deleted" ? "someone deleted the item" : (write.message ?? write.reason)}.
        </span>
        <button type="button" onClick={() => space.discard(write)}>
          Dismiss
        </button>
      </p>
    );
  });
}

navigator.serviceWorker?.register("/offline.js");
start(true).catch((error) => root.render(<p role="alert">{error.message}</p>));
