// What the tests of the page share.

import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

import { type Files, filesOf, host, type Site } from "../host";

/** `cargo xtask test` has built it. */
export const WAVEPASS = process.env.WAVEPASS ?? "target/debug/wavepass";
/** Where LLVM 22's opt, FileCheck and lit are. */
export const LLVM = spawnSync("llvm-config-22", ["--bindir"], { encoding: "utf8" }).stdout?.trim();

export const frozen = (name: string) => readFileSync(`web/tests/frozen/${name}`, "utf8");

export const LANES = readFileSync("tests/pasted/clean.ll", "utf8");

/** A function name with all that HTML and DOT could take for their own, as LLVM prints it. */
export const HOSTILE = String.raw`@"<img src=x onerror=alert(1)>\22{a|b}\\N&amp;"`;

export function link(ir: string, args = "", view = "") {
  return `./#ir=${encodeURIComponent(ir)}&args=${encodeURIComponent(args)}${view && `&view=${view}`}`;
}

/** What the command line prints. */
export function commandLine(input: string, ...args: string[]) {
  return execFileSync(WAVEPASS, ["opt", "-S", ...args], { input, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

/** A module of `count` kernels, about 230 bytes each. */
export function manyKernels(count: number) {
  const [triple, kernel] = LANES.split("\n\n");
  const kernels = Array.from({ length: count }, (_, index) => kernel.replace("@lanes", `@k${index}`));
  return [triple, ...kernels].join("\n");
}

export function parts(page: Page) {
  const editor = page.getByRole("textbox", { name: "Input IR" });
  return {
    editor,
    output: page.getByTestId("output"),
    command: page.getByTestId("command"),
    args: page.getByLabel("Arguments", { exact: true }),
    tab: (name: string) => page.getByRole("tab", { name }),
    button: (name: string) => page.getByRole("button", { name, exact: true }),
    waveSize: (name: string) => page.getByRole("radio", { name }),
    picker: (name: string) => page.getByRole("combobox", { name, exact: true }),
    async paste(text: string) {
      await page.evaluate((text) => navigator.clipboard.writeText(text), text);
      await editor.press("ControlOrMeta+a");
      await editor.press("ControlOrMeta+v");
    },
    async openFile(contents: string | Buffer, name = "input.ll") {
      const file = { name, mimeType: "text/plain", buffer: Buffer.from(contents) };
      await page.getByLabel("Open file").setInputFiles(file);
    },
    async openDraft(name: string) {
      await this.button("Drafts").click();
      await page.getByRole("list", { name: "Drafts" }).getByRole("button", { name: new RegExp(`^${name} `) }).click();
    },
    settled: () => expect(page.locator("[aria-busy=true]")).toHaveCount(0),
    async download(button: Locator) {
      const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
      return readFileSync(await download.path(), "utf8");
    },
    /** Runs axe in both themes. */
    async expectAccessible() {
      await this.settled();
      for (const colorScheme of ["dark", "light"] as const) {
        await page.emulateMedia({ colorScheme });
        const { violations } = await new AxeBuilder({ page }).analyze();
        expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
      }
    },
    /** What a button copies. It writes to the clipboard some time after the click. */
    async copy(button: Locator) {
      const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
      await page.evaluate(() => navigator.clipboard.writeText(""));
      await button.click();
      await expect.poll(clipboard).not.toBe("");
      return clipboard();
    },
    async exported(name: string) {
      await this.button("Export").click();
      // Its rows move until then.
      await expect(page.getByRole("dialog")).toHaveAttribute("aria-busy", "false");
      const text = await this.download(page.getByRole("group", { name }).getByRole("button", { name: "Download" }));
      await page.getByRole("dialog").getByRole("button", { name: "Close" }).click();
      await expect(page.locator("dialog")).toHaveCount(0);
      return text;
    },
    /** The whole input, of which the editor draws only a part. */
    async savedInput(): Promise<string> {
      const session = await this.exported("Session file");
      return session.slice(session.indexOf("\n\n") + 2);
    },
    /** Runs `script` at the start of each worker of the engine. */
    async plantInEngine(script: string) {
      await page.route("**/engine-*.js", async (route) => route.fulfill({ body: script + (await (await route.fetch()).text()) }));
    },
  };
}

/** Has `goto` and `reload` wait until the page has opened its work, which it does after `load`. */
function awaitingWork(page: Page, site: string) {
  for (const method of ["goto", "reload"]) {
    const navigate = page[method].bind(page);
    page[method] = async (...args: unknown[]) => {
      const response = await navigate(...args);
      // Arguments that cannot be read start no run.
      const signs = page.locator('footer .status:not(:empty), [aria-invalid="true"]');
      if (page.url().startsWith(site)) await expect(signs.first()).toBeAttached();
      return response;
    };
  }
  return page;
}

interface Fixtures {
  ui: ReturnType<typeof parts>;
  newTab: () => Promise<Page>;
  /** Starts a host of the test's own, for a second origin, or a site that changes or goes away. */
  serve: (files: Files) => Promise<Site>;
}

/** Every test fails if a page throws. One with `ui` also fails if the page asks for anything outside its folder. */
export const test = base.extend<Fixtures, { dist: Site }>({
  // eslint-disable-next-line no-empty-pattern
  dist: [async ({}, use) => use(await host(filesOf("dist"))), { scope: "worker" }],
  baseURL: ({ dist }, use) => use(dist.url),
  context: async ({ context }, use) => {
    const faults: string[] = [];
    context.on("weberror", (fault) => faults.push(fault.error().message));
    await use(context);
    expect(faults.filter((message) => !message.includes("planted"))).toEqual([]);
  },
  page: ({ page, dist }, use) => use(awaitingWork(page, dist.url)),
  newTab: ({ context, dist }, use) => use(async () => awaitingWork(await context.newPage(), dist.url)),
  ui: async ({ page, dist }, use) => {
    const requests: string[] = [];
    page.on("request", (request) => requests.push(request.url()));
    await use(parts(page));
    expect(requests.filter((url) => url.startsWith("http") && !url.startsWith(dist.url))).toEqual([]);
  },
  // eslint-disable-next-line no-empty-pattern
  serve: async ({}, use) => {
    const sites: Site[] = [];
    await use(async (files) => sites[sites.push(await host(files)) - 1]);
    for (const site of sites) site.stop();
  },
});

export { expect };
