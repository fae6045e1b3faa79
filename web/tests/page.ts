// What the tests of the page share.

import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

export const LANES = readFileSync("tests/pasted/clean.ll", "utf8");

/** A function name with all that HTML and DOT could take for their own, as LLVM prints it. */
export const HOSTILE = String.raw`@"<img src=x onerror=alert(1)>\22{a|b}\\N&amp;"`;

export function link(ir: string, args = "", view = "") {
  return `./#ir=${encodeURIComponent(ir)}&args=${encodeURIComponent(args)}${view && `&view=${view}`}`;
}

/** What the command line prints. `cargo xtask test` has built it. */
export function commandLine(input: string, ...args: string[]) {
  const program = process.env.WAVEPASS ?? "target/debug/wavepass";
  return execFileSync(program, ["opt", "-S", ...args], { input, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

/** A module of `count` kernels, about 230 bytes each. */
export function manyKernels(count: number) {
  const [triple, kernel] = LANES.split("\n\n");
  const kernels = Array.from({ length: count }, (_, index) => kernel.replace("@lanes", `@k${index}`));
  return [triple, ...kernels].join("\n");
}

function parts(page: Page) {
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
    async openFile(contents: string | Buffer) {
      const file = { name: "input.ll", mimeType: "text/plain", buffer: Buffer.from(contents) };
      await page.getByLabel("Open file").setInputFiles(file);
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
    clipboard: () => page.evaluate(() => navigator.clipboard.readText()),
  };
}

/** Every test also fails if the page throws, or asks for anything outside its own folder. */
export const test = base.extend<{ ui: ReturnType<typeof parts> }>({
  ui: async ({ page, baseURL }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => error.message.includes("planted") || faults.push(error.message));
    page.on("request", (request) => {
      const url = request.url();
      if (url.startsWith("http") && !url.startsWith(String(baseURL))) faults.push(url);
    });
    await use(parts(page));
    expect(faults).toEqual([]);
  },
});

export { expect };
