import { createHash } from "node:crypto";
import { type FileHandle, mkdir, open, readFile, rename } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { SynodError } from "../error.js";
import { lockFile } from "./file-lock.js";
import { type Entries, formatVersion, type Log, type Store } from "./store.js";

const header = `synod store ${formatVersion}\n`;
const checksumChars = 12;

/** A store in one file, which one space at a time may have open. Its folder is made if need be. */
export function fileStore(path: string): Store {
  const absolute = resolve(path);
  return {
    async open() {
      await mkdir(dirname(absolute), { recursive: true });
      return new FileLog(absolute, await lockFile(absolute));
    },
  };
}

/** After the header, each line is a checksum and an entry. */
class FileLog implements Log {
  readonly #path: string;
  readonly #unlock: () => Promise<void>;
  #file: FileHandle | undefined;

  constructor(path: string, unlock: () => Promise<void>) {
    this.#path = path;
    this.#unlock = unlock;
  }

  async exchange(fromStart: boolean, step: (unseen: Entries) => Entries | undefined): Promise<void> {
    const added = step({ whole: fromStart, texts: fromStart ? await this.#read() : [] });
    if (added?.whole) await this.#replace(added.texts);
    else if (added && this.#file) await append(this.#file, added.texts);
  }

  async #read(): Promise<string[]> {
    const bytes = await readFile(this.#path).catch((error) => {
      if (error.code !== "ENOENT") throw error;
    });
    if (!bytes?.length) {
      await this.#replace([]);
      return [];
    }
    this.#checkHeader(bytes.toString("utf8", 0, 40));
    const texts: string[] = [];
    let start = header.length;
    for (let end = bytes.indexOf(10, start); end >= 0; end = bytes.indexOf(10, start)) {
      const entry = bytes.subarray(start + checksumChars, end);
      if (bytes.toString("latin1", start, start + checksumChars) !== checksum(entry)) {
        // A crash can tear the last line, which no caller was told is stored. It cannot tear another.
        if (end === bytes.length - 1) break;
        throw new SynodError("store_damaged", `${this.#path} is damaged at byte ${start}`);
      }
      texts.push(entry.toString());
      start = end + 1;
    }
    await this.#reopen();
    if (start < bytes.length) await this.#file?.truncate(start);
    return texts;
  }

  #checkHeader(opening: string): void {
    if (opening.startsWith(header)) return;
    const version = Number(/^synod store (\d+)\n/.exec(opening)?.[1]);
    throw version > formatVersion
      ? new SynodError("store_too_new", `${this.#path} has format ${version}, and this client reads ${formatVersion}`)
      : new SynodError("store_damaged", `${this.#path} is not a Synod store`);
  }

  async #replace(texts: readonly string[]): Promise<void> {
    const draft = await open(`${this.#path}.new`, "w", 0o600);
    try {
      await draft.writeFile(header);
      await append(draft, texts);
    } finally {
      await draft.close();
    }
    await this.#file?.close();
    await rename(`${this.#path}.new`, this.#path);
    await syncFolder(dirname(this.#path));
    await this.#reopen();
  }

  async #reopen(): Promise<void> {
    await this.#file?.close();
    this.#file = await open(this.#path, "a");
  }

  async close(): Promise<void> {
    await this.#file?.close();
    await this.#unlock();
  }
}

async function append(file: FileHandle, texts: readonly string[]): Promise<void> {
  for (const text of texts) await file.writeFile(`${checksum(text)}${text}\n`);
  await file.datasync();
}

function checksum(entry: string | Buffer): string {
  return createHash("sha256").update(entry).digest("hex").slice(0, checksumChars);
}

async function syncFolder(path: string): Promise<void> {
  // Windows cannot open a folder.
  if (process.platform === "win32") return;
  const folder = await open(path, "r");
  await folder.sync().finally(() => folder.close());
}
