import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { onTestFinished } from "vitest";

/** A proxy on loopback. `fault` names what to do with each request, and may be replaced, as may `target`. */
export async function startProxy(target, fault = (_request): string | undefined => undefined) {
  const proxy = { target, fault, url: "", cut: () => server.closeAllConnections() };
  const server = createServer((request, response) => {
    const fate = proxy.fault(request);
    if (fate === "drop request") return request.destroy();
    if (fate === "hang") return;
    if (fate === "502") return response.writeHead(502).end("<h1>Bad gateway</h1>");
    if (fate === "503")
      return response.writeHead(503, { "Retry-After": "0" }).end('{"status":503,"code":"unavailable","detail":"busy"}');
    const upstream = forward(
      proxy.target + request.url,
      { method: request.method, headers: request.headers, agent: false },
      (reply) => {
        reply.on("error", () => response.destroy());
        if (fate === "drop reply") return response.destroy();
        response.writeHead(reply.statusCode, reply.headers);
        if (fate === "cut reply")
          return reply.once("data", (data) =>
            response.write(data.subarray(0, data.length / 2), () => response.destroy()),
          );
        return fate === "buffer" ? reply.resume() : reply.pipe(response);
      },
    );
    upstream.on("error", () => response.destroy());
    response.on("close", () => upstream.destroy());
    return request.pipe(upstream);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  proxy.url = `http://127.0.0.1:${server.address().port}`;
  return proxy;
}
