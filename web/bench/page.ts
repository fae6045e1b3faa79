// What a visitor waits for: the first result, and the result of each edit. Times are in milliseconds.

import type { Browser, Page } from "@playwright/test";

const OUTPUT = "[data-testid=output]";
const TEN_MEGABITS = { offline: false, latency: 20, downloadThroughput: 1_250_000, uploadThroughput: 1_250_000 };

/** A visit by someone who has nothing cached. The service worker starts only after the first result. */
async function visit<T>(browser: Browser, measure: (page: Page) => Promise<T>): Promise<T> {
  const context = await browser.newContext({ serviceWorkers: "block", viewport: { width: 1440, height: 900 } });
  const result = await measure(await context.newPage());
  await context.close();
  return result;
}

/** Runs in the page: the time at which the first frame whose output holds `text` has been painted. */
function painted([selector, text]: readonly [string, string]): Promise<number> {
  return new Promise((resolve) => {
    const look = (): void => {
      if (document.querySelector(selector)?.textContent?.includes(text)) setTimeout(() => resolve(performance.now()));
      else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
  });
}

async function firstResult(page: Page, address: string): Promise<number> {
  await page.goto(address, { waitUntil: "commit" });
  return page.evaluate(painted, [OUTPUT, "ModuleID"] as const);
}

/** The names of the files that are fetched before the first result. */
export function firstFiles(browser: Browser, site: string): Promise<string[]> {
  return visit(browser, async (page) => {
    const names: string[] = [];
    page.on("request", (request) => request.url().startsWith(site) && names.push(request.url().slice(site.length)));
    await firstResult(page, site);
    return names.map((name) => name || "index.html");
  });
}

export async function loads(browser: Browser, site: string, isSecond: boolean): Promise<number[]> {
  const load = async (page: Page): Promise<number> => {
    if (isSecond) {
      await firstResult(page, site);
      await page.goto("about:blank");
    }
    const session = await page.context().newCDPSession(page);
    await session.send("Network.enable");
    await session.send("Network.emulateNetworkConditions", TEN_MEGABITS);
    return firstResult(page, site);
  };
  const times: number[] = [];
  while (times.length < 5) times.push(await visit(browser, load));
  return times;
}

/** 200 lines, whose first one names the module: typing there shows at the top of the output. */
function kernel(): string {
  const steps = Array.from({ length: 24 }, (_, at) => [
    `step${at}:`,
    `  %p${at} = getelementptr inbounds i32, ptr addrspace(1) %out, i32 ${at}`,
    `  %v${at} = load i32, ptr addrspace(1) %p${at}`,
    `  %c${at} = icmp ult i32 %v${at}, %size`,
    `  %m${at} = mul i32 %v${at}, %size`,
    `  %s${at} = select i1 %c${at}, i32 %m${at}, i32 ${at}`,
    `  store i32 %s${at}, ptr addrspace(1) %p${at}`,
    `  br i1 %c${at}, label %step${at + 1}, label %step24`,
  ]);
  const head = ['source_filename = "k"', 'target triple = "amdgcn-amd-amdhsa"', "define amdgpu_kernel void @k(ptr addrspace(1) %out) {"];
  const entry = ["  %size = call i32 @llvm.amdgcn.wavefrontsize()", "  br label %step0"];
  return [...head, ...entry, ...steps.flat(), "step24:", "  ret void", "}"].join("\n");
}

/** From each key's going down to the painting of the output that shows it. */
export function edits(browser: Browser, site: string, passes: string): Promise<number[]> {
  return visit(browser, async (page) => {
    const args = `-mcpu=gfx1100 '-passes=${passes}'`;
    await firstResult(page, `${site}#ir=${encodeURIComponent(kernel())}&args=${encodeURIComponent(args)}`);
    const editor = page.getByRole("textbox", { name: "Input IR" });
    for (const key of ["ControlOrMeta+Home", "End", "ArrowLeft"]) await editor.press(key);
    const pressed = await page.evaluateHandle(() => {
      const last = { time: 0 };
      addEventListener("keydown", ({ timeStamp }) => (last.time = timeStamp), true);
      return last;
    });
    const times: number[] = [];
    while (times.length < 31) {
      await page.waitForTimeout(150);
      const shown = page.evaluate(painted, [OUTPUT, `"k${"x".repeat(times.length + 1)}"`] as const);
      await page.keyboard.press("x");
      times.push((await shown) - (await pressed.evaluate(({ time }) => time)));
    }
    return times;
  });
}

/** 200 lines, all of which run in some lanes of a group of 256. */
function divergentKernel(): string {
  const steps = Array.from({ length: 20 }, (_, at) => [
    `  %v${at} = load i32, ptr addrspace(1) %own`,
    `  %b${at} = and i32 %id, ${at + 1}`,
    `  %c${at} = icmp ne i32 %b${at}, 0`,
    `  br i1 %c${at}, label %then${at}, label %join${at}`,
    `then${at}:`,
    `  %m${at} = mul i32 %v${at}, %id`,
    `  %s${at} = add i32 %m${at}, ${at}`,
    `  store i32 %s${at}, ptr addrspace(1) %own`,
    `  br label %join${at}`,
    `join${at}:`,
  ]);
  const head = ['target triple = "amdgcn-amd-amdhsa"', "define amdgpu_kernel void @k(ptr addrspace(1) %out) {"];
  const entry = ["  %id = call i32 @llvm.amdgcn.workitem.id.x()", "  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id"];
  return [...head, ...entry, ...steps.flat(), "  ret void", "}"].join("\n");
}

/** From a click on the Lanes tab to the painting of its rows. */
export async function lanes(browser: Browser, site: string): Promise<number[]> {
  const open = async (page: Page): Promise<number> => {
    const fields = { ir: divergentKernel(), args: "-mcpu=gfx900 -passes=instcombine", launch: "--block=256" };
    await firstResult(page, `${site}#${Object.entries(fields).map(([name, it]) => `${name}=${encodeURIComponent(it)}`).join("&")}`);
    await page.waitForTimeout(500);
    const start = await page.getByRole("tab", { name: "Lanes" }).evaluate((tab: HTMLElement) => [performance.now(), tab.click()] as const);
    return (await page.evaluate(painted, [".wave", "workitem.id.x"] as const)) - start[0];
  };
  const times: number[] = [];
  while (times.length < 5) times.push(await visit(browser, open));
  return times;
}

/** The longest task on the main thread, from opening Pipeline under `-O3` to the end of some work in it. */
export async function longestTasks(browser: Browser, site: string, file: string): Promise<number[]> {
  const work = async (page: Page): Promise<number> => {
    const settled = (): Promise<void> => page.locator("[aria-busy=true]").first().waitFor({ state: "detached", timeout: 300_000 });
    await firstResult(page, `${site}#ir=&args=-O3`);
    await page.getByLabel("Open file").setInputFiles(file);
    await page.evaluate(painted, [OUTPUT, "define"] as const);
    await settled();
    // The browser reports only tasks of over 50 ms.
    const longest = await page.evaluateHandle(() => {
      const found = { time: 0 };
      const note = (list: PerformanceObserverEntryList): unknown => (found.time = Math.max(found.time, ...list.getEntries().map((it) => it.duration)));
      new PerformanceObserver(note).observe({ type: "longtask" });
      return found;
    });
    for (const act of [
      () => page.getByRole("tab", { name: "Pipeline" }).click(),
      () => page.locator(".timeline .rows").press("End"),
      () => page.getByLabel("Unchanged steps").check(),
      () => page.getByLabel("Filter by pass or function").fill("gvn"),
      () => page.getByLabel("Where a line appears or goes").fill("phi float"),
    ]) {
      await act();
      await settled();
    }
    return longest.evaluate(({ time }) => time);
  };
  const times: number[] = [];
  while (times.length < 3) times.push(await visit(browser, work));
  return times;
}
