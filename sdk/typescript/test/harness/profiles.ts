import type { Browser } from "playwright-core";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { launchChromium } from "./chromium.mjs";

/** Starts Chromium for a test file. Each profile has storage of its own, like a separate device. */
export function withChromium() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());
  return async function newProfile() {
    const profile = await browser.newContext({ viewport: { width: 1000, height: 760 } });
    profile.setDefaultTimeout(120_000);
    onTestFinished(() => profile.close());
    return profile;
  };
}
