import { toSynodError } from "@sdk/error";
import { defaultTiming } from "@sdk/timing";
import { type Request, Transport } from "@sdk/transport";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { parseExactly } from "./exact";

/** The node that served the page, with the prefix of any proxy before it. */
export const nodeUrl = new URL("..", location.href).href;

export const spacePath = (...ids: string[]) => `/v1/spaces/${ids.map(encodeURIComponent).join("/")}`;

/** Calls the public API. It throws a SynodError. */
export class Api {
  readonly #transport: Transport;
  readonly #refused: (reason: string) => void;

  /** `refused` is told when the token no longer holds. */
  constructor(token: string, refused: (reason: string) => void = () => {}) {
    const connection = { urls: [nodeUrl], space: "", token: () => token };
    this.#transport = new Transport(connection, defaultTiming.timeoutMs, async () => {}, new AbortController().signal);
    this.#refused = refused;
  }

  async text(request: Request): Promise<string> {
    try {
      return (await this.#transport.send(request)).text;
    } catch (cause) {
      const error = toSynodError(cause);
      if (error.code === "unauthenticated") this.#refused(error.message);
      throw error;
    }
  }

  async send<Body>(request: Request): Promise<Body> {
    return parseExactly<Body>(await this.text(request));
  }
}

export const ApiContext = createContext(new Api(""));

export const useApi = () => useContext(ApiContext);
