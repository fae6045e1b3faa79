// Runs the npm package in a tab, from a string of IR to the report.

import type { Browser, JSHandle, Page } from "@playwright/test";
import { readFileSync } from "node:fs";

import type { Engine, load, Request } from "../npm/index";

export interface Run {
  file: string;
  tool: "opt" | "split";
  args: string[];
}

export class EnginePage {
  #request?: { key: string; handle: JSHandle<Request> };

  private constructor(
    private readonly page: Page,
    private readonly engine: JSHandle<Engine>,
  ) {}

  static async open(browser: Browser, address: string): Promise<EnginePage> {
    const page = await browser.newPage();
    await page.goto(`${address}README.md`);
    const engine = await page.evaluateHandle(
      async (script) => ((await import(script)) as { load: typeof load }).load(),
      `${address}browser.js`,
    );
    return new EnginePage(page, engine);
  }

  /** The text goes to the tab once, ahead of the timed runs. */
  async #send({ file, tool, args }: Run): Promise<JSHandle<Request>> {
    const key = [file, tool, ...args].join();
    if (this.#request?.key !== key) {
      await this.#request?.handle.dispose();
      const isBitcode = file.endsWith(".bc");
      const request = { ir: readFileSync(file, isBitcode ? "latin1" : "utf8"), tool, args, fileName: file };
      const handle = await this.page.evaluateHandle(
        ({ request, isBitcode }): Request =>
          isBitcode ? { ...request, ir: Uint8Array.from(request.ir, (byte) => byte.charCodeAt(0)) } : request,
        { request, isBitcode },
      );
      this.#request = { key, handle };
    }
    return this.#request.handle;
  }

  /** In milliseconds. */
  async time(run: Run): Promise<number> {
    return this.engine.evaluate((engine, request) => {
      const start = performance.now();
      if (!engine.run(request).succeeded) throw new Error("the run failed");
      return performance.now() - start;
    }, await this.#send(run));
  }

  async texts(run: Run): Promise<string[]> {
    return this.engine.evaluate((engine, request) => {
      const { output, printouts, files } = engine.run(request);
      return [output, ...[...printouts, ...files].map(({ text }) => text)].filter(Boolean);
    }, await this.#send(run));
  }
}
