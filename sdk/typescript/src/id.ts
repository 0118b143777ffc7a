const pool = new Uint8Array(1000);
let used = pool.length;

/** A UUIDv7. Unlike crypto.randomUUID, it also works on pages served without TLS. */
export function newId(): string {
  if (used === pool.length) {
    crypto.getRandomValues(pool);
    used = 0;
  }
  let hex = Date.now().toString(16).padStart(12, "0");
  for (let i = 0; i < 10; i++) {
    const random = pool[used++] as number;
    const byte = i === 0 ? 0x70 | (random & 0x0f) : i === 2 ? 0x80 | (random & 0x3f) : random;
    hex += (0x100 | byte).toString(16).slice(1);
  }
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
