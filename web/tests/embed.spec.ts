import AxeBuilder from "@axe-core/playwright";
import type { Locator } from "@playwright/test";

import { filesOf } from "../host";
import { commandLine, expect, HOSTILE, LANES, test } from "./page";

const ARGS = "-passes=instcombine -mcpu=gfx900";

function example(ir: string, args = ARGS) {
  const text = ir.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<wavepass-example args="${args}"><pre><code>${text}</code></pre></wavepass-example>`;
}

function documentation(site: string, body: string, attributes = "") {
  return {
    "index.html": `<!doctype html><html lang="en"><meta charset="utf-8"><title>Docs</title>
      <script src="${site}embed.js" ${attributes}></script><main><h1>Docs</h1>${body}</main>`,
  };
}

const outputOf = (example: Locator) => example.getByRole("group", { name: "Output" });

test("ten examples on another origin load when they are seen, and share one engine", async ({ page, serve }) => {
  const site = await serve(filesOf("dist"));
  site.caching = "no-store";
  const modules = Array.from({ length: 10 }, (_, index) => LANES.replace("@lanes", `@k${index}`));
  const body = modules.map((ir) => `<div style="height: 110vh"></div>${example(ir)}`).join("");
  await page.goto((await serve(documentation(site.url, body))).url);
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  await expect(page.locator("iframe")).toHaveCount(0);
  expect(site.requests).toEqual(["embed.js"]);

  for (const [index, ir] of modules.entries()) {
    const shown = page.locator("wavepass-example").nth(index);
    await expect(outputOf(shown)).toHaveCount(0);
    await shown.scrollIntoViewIfNeeded();
    await expect.poll(() => outputOf(shown).textContent()).toBe(commandLine(ir, ...ARGS.split(" ")));
  }
  expect(site.requests.filter((name) => name.endsWith(".wasm"))).toHaveLength(1);
  expect(page.workers()).toHaveLength(1);
});

test("an example is editable, keeps names as text, and links to the playground", async ({ page, context, serve }) => {
  const site = await serve(filesOf("dist"));
  await page.goto((await serve(documentation(site.url, example(LANES.replace("@lanes", HOSTILE))))).url);
  const shown = page.locator("wavepass-example");
  await expect(outputOf(shown)).toContainText("<img src=x");
  await expect(page.locator("img")).toHaveCount(0);

  await shown.getByLabel("Input IR").fill("\nnonsense");
  await expect(shown.getByRole("status")).toContainText("error line 2:1");
  await expect(outputOf(shown)).toContainText("store i32 64");
  await shown.getByRole("button", { name: "Reset" }).click();
  await expect(shown.getByRole("status")).toContainText("subset");
  await shown.evaluate((node) => node.setAttribute("args", "-passes='instcombine"));
  await expect(shown.getByRole("status")).toContainText("quotation mark");
  const args = "-passes=instcombine -mcpu=gfx1100 -mattr=+wavefrontsize32";
  await shown.getByLabel("Arguments").fill(args);
  await expect(outputOf(shown)).toContainText("store i32 32");
  for (const scheme of ["dark", "light"]) {
    await page.addStyleTag({ content: `html { color-scheme: ${scheme} }` });
    expect((await new AxeBuilder({ page }).include("wavepass-example").analyze()).violations).toEqual([]);
  }

  const [playground] = await Promise.all([context.waitForEvent("page"), shown.getByRole("link").click()]);
  await expect(playground.getByTestId("output")).toContainText("store i32 32");
  await expect(playground.getByLabel("Arguments", { exact: true })).toHaveValue(args);
});

test("styles and keys stay on their own side, and the base address is a setting", async ({ page, serve }) => {
  const site = await serve(filesOf("dist"));
  const body = `<style>* { color: red; letter-spacing: 5px } pre { font-size: 40px }</style>
    <script>onkeydown = () => (document.title = "heard")</script>
    <p class="tok-keyword example">prose</p>${example(LANES)}`;
  await page.goto((await serve(documentation(site.url, body, 'defer data-base="/play/"'))).url);
  const shown = page.locator("wavepass-example");
  await expect(outputOf(shown)).toContainText("store i32 64");
  await expect(outputOf(shown)).toHaveCSS("letter-spacing", "normal");
  await expect(outputOf(shown)).toHaveCSS("font-size", "12.5px");
  await expect(page.getByText("prose")).toHaveCSS("color", "rgb(255, 0, 0)");
  expect(await page.evaluate(() => document.styleSheets.length + document.adoptedStyleSheets.length)).toBe(1);
  await shown.getByLabel("Input IR").press("ArrowRight");
  await expect(page).toHaveTitle("Docs");
  expect(await shown.getByRole("link").getAttribute("href")).toContain(new URL("/play/#ir=", page.url()).href);
});

test("a run that never ends is stopped, and the next one works, even under a strict policy", async ({ page, serve }) => {
  const site = await serve(filesOf("dist"));
  const worker = Object.keys(site.files).find((name) => /^engine-.*js$/.test(name));
  site.files[worker] = `addEventListener("message", ({ data }) => { while (data.args?.includes("-hang")); });${site.files[worker]}`;
  const policy = `default-src 'none'; script-src ${site.url}; frame-src ${site.url}`;
  const docs = documentation(site.url, example(LANES, "-hang"));
  docs["index.html"] = docs["index.html"].replace("<title>", `<meta http-equiv="Content-Security-Policy" content="${policy}">$&`);
  await page.clock.install();
  await page.goto((await serve(docs)).url);
  const shown = page.locator("wavepass-example");
  // Until then, a jump of the clock would end the wait for the frame.
  await expect.poll(() => page.workers()).toHaveLength(1);
  await expect(async () => {
    await page.clock.fastForward(31_000);
    expect(await shown.getByRole("status").textContent()).toContain("limit of 30 seconds");
  }).toPass();
  await shown.getByLabel("Arguments").fill(ARGS);
  await expect(outputOf(shown)).toContainText("store i32 64");
  await expect(outputOf(shown)).toHaveCSS("font-size", "12.5px");
});

test("an engine that does not load is reported, the IR stays, and a button tries again", async ({ page, serve }) => {
  const site = await serve(Object.fromEntries(Object.entries(filesOf("dist")).filter(([name]) => !name.endsWith(".wasm"))));
  await page.goto((await serve(documentation(site.url, example(LANES)))).url);
  await expect(page.getByRole("status")).toContainText(/the engine did not load.*404/);
  await expect(page.getByLabel("Input IR")).toHaveValue(LANES.trimEnd());
  site.files = filesOf("dist");
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(outputOf(page.locator("wavepass-example"))).toContainText("store i32 64");
  await expect(page.getByRole("button", { name: "Try again" })).toBeHidden();
});

for (const [view, shown] of Object.entries({ diff: ".added", cfg: ".canvas .node", lanes: ".buffers" })) {
  test(`an example shows the view ${view}, which follows its switch for the wave size`, async ({ page, serve }) => {
    const site = await serve(filesOf("dist"));
    const body = example(LANES, "-passes=instcombine -mcpu=gfx1100").replace(" args", ` view="${view}" wave-switch args`);
    await page.goto((await serve(documentation(site.url, body))).url);
    const result = page.locator("wavepass-example iframe").contentFrame().locator(shown);
    const steps = await page.evaluate(() => history.length);
    await expect(result).toContainText(" 32");
    for (const size of ["64", "32"]) {
      await page.getByRole("radio", { name: size }).check();
      await expect(result).toContainText(` ${size}`);
    }
    await expect(page.getByLabel("Arguments")).toHaveValue("-passes=instcombine -mcpu=gfx1100 -mattr=+wavefrontsize32,-wavefrontsize64");
    expect(await page.getByRole("link").getAttribute("href")).toContain(`&view=${view}`);
    expect(await page.evaluate(() => history.length)).toBe(steps);
  });
}

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("an example is its plain IR", async ({ page, serve, baseURL }) => {
    await page.goto((await serve(documentation(String(baseURL), example(LANES)))).url);
    await expect(page.getByText("@lanes")).toBeVisible();
  });
});
