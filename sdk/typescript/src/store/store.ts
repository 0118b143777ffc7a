/** The version of the rows and of the three logs that hold them. A newer one is refused. */
export const formatVersion = 1;

/** Entries of a log. If `whole` is set, they replace all that came before. */
export interface Entries {
  readonly whole: boolean;
  readonly texts: readonly string[];
}

/** Where a space keeps its state on the device. */
export interface Store {
  open(): Promise<Log>;
}

/** An open store: a list of one-line texts. Its caller makes one call at a time. */
export interface Log {
  /** Set if other tabs may have the same log open, under this name. */
  readonly sharedAs?: string;
  /**
   * Gives `step` what this handle has not seen (everything, if `fromStart`), and durably adds
   * what it returns, all or nothing. No other handle adds anything in between.
   */
  exchange(fromStart: boolean, step: (unseen: Entries) => Entries | undefined): Promise<void>;
  close(): Promise<void>;
}
