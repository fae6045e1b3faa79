// The main paths in Firefox and WebKit. Playwright drives only its own builds of them, so these tests
// speak WebDriver to the browsers that people install.

import { spawn, spawnSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Builder, By, Key } from "selenium-webdriver";
import { findFreePort } from "selenium-webdriver/net/portprober.js";

import { commandLine, expect, LANES, test } from "./page";

const pathOf = (program: string) => spawnSync("which", [program], { encoding: "utf8" }).stdout.trim();

const BROWSERS = {
  Firefox: {
    needs: ["geckodriver", "firefox-esr"],
    command: (port: number) => ["geckodriver", `--port=${port}`],
    capabilities: { browserName: "firefox", "moz:firefoxOptions": { binary: pathOf("firefox-esr"), args: ["-headless"] } },
  },
  WebKit: {
    needs: ["WebKitWebDriver", "xvfb-run"],
    command: (port: number) => ["xvfb-run", "--auto-servernum", "WebKitWebDriver", `--port=${port}`],
    capabilities: { browserName: "MiniBrowser" },
  },
};

async function start({ command, capabilities }) {
  const port = await findFreePort();
  const [program, ...args] = command(port);
  const server = spawn(program, args, { detached: true, stdio: "ignore" });
  const address = `http://127.0.0.1:${port}`;
  await expect.poll(() => fetch(`${address}/status`).then(({ ok }) => ok, () => false)).toBe(true);
  const driver = new Builder().usingServer(address).withCapabilities(capabilities).build();
  return { driver, stop: () => driver.quit().finally(() => process.kill(-server.pid)) };
}

for (const [name, browser] of Object.entries(BROWSERS)) {
  test(`the main paths work in ${name}`, async ({ dist }) => {
    test.skip(!process.env.WAVEPASS_ALL_BROWSERS && !browser.needs.every(pathOf), `needs ${browser.needs.join(" and ")}`);
    const { driver, stop } = await start(browser);
    const text = (selector: string) => driver.executeScript("return document.querySelector(arguments[0])?.textContent ?? ''", selector);
    const shows = (selector: string, wanted: string) => expect.poll(() => text(selector), `${selector} shows ${wanted}`).toContain(wanted);
    const find = (selector: string) => driver.findElement(By.css(selector));
    const click = (selector: string) => expect(() => find(selector).click()).toPass({ timeout: 30_000 });
    try {
      await driver.manage().window().setRect({ width: 1260, height: 900 });
      await driver.get(dist.url);
      await shows("[data-testid=output]", "store i32 32");
      await driver.executeScript("window.faults = []; onerror = (message) => faults.push(message)");
      await click("[role=radiogroup] label:last-child input");
      await shows("[data-testid=output]", "store i32 64");
      for (const [view, wanted] of Object.entries({
        Diff: "br i1 %is.narrow",
        Remarks: "instcombine",
        Pipeline: "Lines by instcombine",
        Compare: "They first part at instcombine",
        CFG: "entry:",
        Lanes: "%out =",
        "Call graph": "@vote (kernel)",
        Kernels: "64 flag",
      })) {
        await click(`[role=tab][aria-label='${view}']`);
        await shows(view.match(/CFG|graph/) ? ".canvas svg" : "#view", wanted);
      }

      const file = join(mkdtempSync(join(tmpdir(), "wavepass-")), "lanes.ll");
      writeFileSync(file, LANES);
      await click("[role=tab][aria-label=Output]");
      await find("input[type=file]").sendKeys(file);
      await shows("[data-testid=output]", "@lanes");
      await find("#arguments").sendKeys(Key.CONTROL, "a");
      await find("#arguments").sendKeys("-mcpu=gfx900");
      await find("#add-pass").sendKeys("default<O3>", Key.ENTER);
      await expect.poll(() => text("[data-testid=output]")).toBe(commandLine(LANES, "-O3", "-mcpu=gfx900"));
      await click(".cm-line:nth-child(5)");
      await shows("[data-testid=why]", "store i32");
      await driver.actions().sendKeys(Key.END, " ; typed").perform();
      await shows(".cm-content", "; typed");
      expect(await driver.executeScript("return faults")).toEqual([]);
      await driver.navigate().refresh();
      await shows(".cm-content", "; typed");

      await click("[aria-haspopup=dialog]");
      await shows("dialog", "Link");
      const address = await find("dialog input").getAttribute("value");
      await driver.get("about:blank");
      await driver.get(address);
      await shows("[data-testid=output]", "store i32 64");
    } finally {
      await stop();
    }
  });
}
