// The page's side of the backend.

/** The cluster's addresses, which the backend fills in. */
declare const SYNOD_URLS: string[];
export const urls = SYNOD_URLS;

export const user = new URLSearchParams(location.search).get("user") || "ana";

export async function token(): Promise<string> {
  const response = await fetch(`/token?user=${encodeURIComponent(user)}`);
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}
