import { newId } from "@sdk/id";
import { useState } from "preact/hooks";
import { useAction } from "../action";
import { spacePath, useApi } from "../api";
import { useGet } from "../load";
import { Form } from "../parts/form";
import { Notice, WriteFailure } from "../parts/notices";
import { Name, Value } from "../parts/values";
import type { Command, Envelope } from "../wire";
import { type Catalog, sampleIntent } from "./intents";
import type { TabProps } from "./tab";

export function CommandForm({ space, onWrite, commands }: TabProps & { commands: readonly Command[] }) {
  const api = useApi();
  const catalog = useGet<Catalog>("/v1/catalog").data;
  const action = useAction<Envelope & { name: string }>();
  const [{ name, typed }, setDraft] = useState<{ name: string; typed?: string }>({ name: commands[0]?.name ?? "" });

  // The intent goes as it was typed, so its numbers are exact and the server names any fault in it.
  const submit = (body: string) => {
    const path = spacePath(space, "commands", ...name.split("/"));
    const headers = { "Idempotency-Key": newId() };
    action.run(async () => ({ ...(await api.send<Envelope>({ path, headers, body }).finally(onWrite)), name }));
  };
  return (
    <Form class="card stack command" onValue={submit}>
      <h2>Run a command</h2>
      <label>
        Command
        <select value={name} onChange={(event) => setDraft({ name: event.currentTarget.value })}>
          {commands.map((command) => (
            <option key={command.name} value={command.name}>
              {command.name}
            </option>
          ))}
        </select>
      </label>
      <label>
        Intent, as JSON
        <textarea
          name="value"
          rows={7}
          spellcheck={false}
          required
          value={typed ?? sampleIntent(name, catalog)}
          onInput={(event) => setDraft({ name, typed: event.currentTarget.value })}
        />
      </label>
      <button type="submit" class="primary" aria-disabled={action.busy}>
        {action.busy ? "Running…" : "Run"}
      </button>
      <WriteFailure action={action} />
      {action.outcome && (
        <Notice tone="good">
          <span>
            Ran <Name>{action.outcome.name}</Name>.
          </span>
        </Notice>
      )}
      {action.outcome?.result !== undefined && (
        <section class="box" aria-label="Result">
          <Value value={action.outcome.result} />
        </section>
      )}
    </Form>
  );
}
