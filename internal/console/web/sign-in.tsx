import type { SynodError } from "@sdk/error";
import { useAction } from "./action";
import { Form } from "./parts/form";
import { explain, Notice } from "./parts/notices";
import { checkToken } from "./session";

function refusal(error: SynodError): string {
  switch (error.code) {
    case "no_token":
      return "That is not a token. A token is one long line, in three parts with dots between them.";
    case "unauthenticated":
      return `The cluster refused this token: ${error.message}.`;
    case "forbidden":
      return "This token is valid, but it is not an admin's. Make one with --admin.";
    default:
      return explain(error);
  }
}

/** `ended` says why the last token stopped working. */
export function SignIn({ ended, onToken }: { ended?: string; onToken: (token: string) => void }) {
  const { busy, error, run } = useAction<void>();
  const submit = (text: string) => {
    const token = text.trim().replace(/^Bearer\s+/i, "");
    run(() => checkToken(token).then(() => onToken(token)));
  };
  return (
    <main class="sign-in">
      <Form class="card stack" onValue={submit}>
        <img src="icon.svg" alt="" width="44" height="44" />
        <h1>Sign in to Synod</h1>
        <label>
          Admin token
          <input name="value" type="password" autocomplete="off" required ref={focus} />
        </label>
        {error && <Notice tone="bad">{refusal(error)}</Notice>}
        {ended && !error && <Notice tone="warn">You were signed out: {ended}.</Notice>}
        <button type="submit" class="primary" aria-disabled={busy}>
          {busy ? "Checking…" : "Sign in"}
        </button>
        <p class="quiet">
          <code>synod dev</code> leaves a token in <code>.synod/token</code>. For any other cluster, make one:
        </p>
        <pre class="box">synod token --secret-file FILE --actor NAME --admin</pre>
        <p class="quiet">The token stays in this tab, and is forgotten when you close it.</p>
      </Form>
    </main>
  );
}

function focus(input: HTMLInputElement | null) {
  input?.focus();
}
