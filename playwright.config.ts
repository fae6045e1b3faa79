import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "web/tests",
  outputDir: "target/playwright",
  forbidOnly: true,
  reporter: "list",
  // Only a failing test waits this long, so they leave room for a busy machine.
  timeout: 300_000,
  expect: { timeout: 90_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    // Each test would otherwise save the whole site. `offline.spec.ts` allows it.
    serviceWorkers: "block",
    launchOptions: { executablePath: process.env.CHROMIUM },
  },
});
