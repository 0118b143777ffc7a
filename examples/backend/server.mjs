// The app's own backend: it serves the page, and signs a token for the user. Data never passes through it.
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const at = (path) => fileURLToPath(new URL(path, import.meta.url));
const tokenSeconds = 15 * 60;
const spaceOf = { todo: () => "todo", game: (user) => `player-${user}` };

export function signToken(secret, claims) {
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");
  const text = `${encode({ alg: "HS256", typ: "JWT" })}.${encode({ exp: Math.floor(Date.now() / 1000) + tokenSeconds, ...claims })}`;
  return `${text}.${createHmac("sha256", secret).update(text).digest("base64url")}`;
}

/** Builds the page against the client's source in this checkout. An app would install the package. */
async function bundle(example, urls) {
  const sdk = at("../../sdk/typescript");
  const { outputFiles } = await createRequire(`${sdk}/`)("esbuild").build({
    entryPoints: [at(`../${example}/main.tsx`)],
    alias: { "@synod/client/react": `${sdk}/src/react.ts`, "@synod/client": `${sdk}/src/index.ts` },
    nodePaths: [`${sdk}/node_modules`],
    define: { SYNOD_URLS: JSON.stringify(urls) },
    tsconfigRaw: { compilerOptions: { jsx: "react-jsx" } },
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
  });
  return outputFiles[0].text;
}

export async function startBackend({ example, urls, secret, port }) {
  const files = new Map([
    ["/", ["text/html", await readFile(at(`../${example}/index.html`))]],
    ["/style.css", ["text/css", await readFile(at(`../${example}/style.css`))]],
    ["/offline.js", ["text/javascript", await readFile(at("offline.js"))]],
    ["/main.js", ["text/javascript", await bundle(example, urls)]],
  ]);
  const server = createServer((request, response) => {
    const [path, query] = request.url.split("?");
    const send = (status, type, body) =>
      response.writeHead(status, { "Content-Type": `${type}; charset=utf-8`, "Cache-Control": "no-cache" }).end(body);
    if (files.has(path)) return send(200, ...files.get(path));
    if (path !== "/token") return send(404, "text/plain", "not found");
    // A real backend takes the user from its login, never from the request's word.
    const user = new URLSearchParams(query).get("user") ?? "";
    if (!/^[\p{L}\d_-]{1,40}$/u.test(user))
      return send(400, "text/plain", "a user's name is 1 to 40 letters or digits");
    return send(
      200,
      "text/plain",
      signToken(secret, { sub: user, integration: example, spaces: [spaceOf[example](user)] }),
    );
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}
