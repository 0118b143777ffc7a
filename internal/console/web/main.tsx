/*! Synod's console, generated from internal/console/web. DO NOT EDIT.
 * It includes Preact, Copyright (c) 2015-present Jason Miller, and lossless-json,
 * Copyright (c) 2016-2026 Jos de Jong, both under the MIT License. */
import { render } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Api, ApiContext } from "./api";
import { canBeExact } from "./exact";
import { Empty } from "./parts/notices";
import { savedToken, saveToken } from "./session";
import { Shell } from "./shell";
import { SignIn } from "./sign-in";

function Console() {
  const [{ token, ended }, setSession] = useState<{ token?: string; ended?: string }>({ token: savedToken() });
  const change = (token?: string, ended?: string) => {
    saveToken(token);
    setSession({ token, ended });
  };
  const api = useMemo(() => new Api(token ?? "", (reason) => change(undefined, reason)), [token]);
  if (!token) return <SignIn ended={ended} onToken={change} />;
  return (
    <ApiContext.Provider value={api}>
      <Shell token={token} onSignOut={() => change()} />
    </ApiContext.Provider>
  );
}

const tooOld = (
  <main>
    <Empty title="This browser is too old">It would round large numbers, because it lacks JSON.rawJSON.</Empty>
  </main>
);

render(canBeExact ? <Console /> : tooOld, document.body.appendChild(document.createElement("div")));
