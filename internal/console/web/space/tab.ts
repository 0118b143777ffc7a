import type { Route } from "../route";

/** What a space's page gives each of its tabs. */
export interface TabProps {
  readonly space: string;
  readonly route: Route;
  /** Changes whenever the space has, so a tab loads nothing while the space is idle. */
  readonly stamp: string;
  /** Has the stamp brought up to date at once. */
  readonly onWrite: () => void;
}
