import { defineConfig } from "vitest/config";

// Generous, because only a broken test ever waits this long.
const patience = { testTimeout: 180_000, hookTimeout: 180_000, expect: { poll: { timeout: 120_000, interval: 20 } } };
const globalSetup = "test/harness/setup.ts";

export default defineConfig({
  test: {
    projects: [
      { test: { name: "node", include: ["test/*.test.ts"], globalSetup, ...patience } },
      { test: { name: "browser", include: ["test/browser/*.test.ts"], globalSetup, ...patience } },
    ],
  },
});
