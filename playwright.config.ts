import { defineConfig } from "@playwright/test";

// The site is served under a sub-path, as GitHub Pages serves it.
const port = process.env.PORT ?? "8737";
const baseURL = `http://127.0.0.1:${port}/some/path/`;

export default defineConfig({
  testDir: "web/tests",
  outputDir: "target/playwright",
  forbidOnly: true,
  // A test that needs its second try is listed as flaky, which is a bug to find.
  retries: process.env.CI ? 1 : 0,
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  use: {
    baseURL,
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    // Each test would otherwise save the whole site. `offline.spec.ts` allows it.
    serviceWorkers: "block",
    launchOptions: { executablePath: process.env.CHROMIUM },
  },
  webServer: { command: `node web/tests/serve.js ${baseURL}`, url: baseURL },
});
