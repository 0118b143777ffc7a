import { nodeUrl, spacePath } from "../api";

/** A line for a shell that writes a first record. */
export function sampleWrite(space: string): string {
  // A quote in the name must not end the shell's.
  const url = `${nodeUrl}${spacePath(space, "records", "notes", "first").slice(1)}`.replaceAll("'", "%27");
  return `curl -H "Authorization: Bearer $(cat .synod/token)" -X PUT \\\n  '${url}' \\\n  -d '{"title": "Hello"}'`;
}
