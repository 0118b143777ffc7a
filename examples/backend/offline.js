// A service worker that keeps the page's own files, so that it also loads with no network.
const files = ["/", "/main.js", "/style.css"];

self.addEventListener("install", (event) => event.waitUntil(caches.open("page").then((cache) => cache.addAll(files))));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  if (origin === location.origin && files.includes(pathname)) event.respondWith(freshOrKept(pathname));
});

async function freshOrKept(path) {
  const cache = await caches.open("page");
  try {
    const response = await fetch(path);
    if (response.ok) await cache.put(path, response.clone());
    return response;
  } catch {
    return cache.match(path);
  }
}
