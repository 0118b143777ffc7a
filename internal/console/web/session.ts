import { SynodError } from "@sdk/error";
import { claimsOf } from "@sdk/transport";
import { Api, nodeUrl } from "./api";

// Two clusters may share an origin behind one proxy.
const key = `synod-token ${nodeUrl}`;

/** The token is kept for as long as the tab, or only as the page where storage is switched off. */
export function savedToken(): string | undefined {
  try {
    return sessionStorage.getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

export function saveToken(token: string | undefined): void {
  try {
    if (token) sessionStorage.setItem(key, token);
    else sessionStorage.removeItem(key);
  } catch {
    // See savedToken.
  }
}

/** Throws unless the token is an admin's. It needs no quorum, so that one can sign in to a broken cluster. */
export async function checkToken(token: string): Promise<void> {
  if (!/^[\w-]+\.[\w-]+\.[\w-]*$/.test(token)) throw new SynodError("no_token", "it is no JWT");
  await new Api(token).text({ path: "/v1/cluster" });
  // The node has vouched for the claims, but would also answer a token that may only see the status.
  if (claimsOf(token).admin !== true) throw new SynodError("forbidden", "it opens only a part of the admin API");
}
