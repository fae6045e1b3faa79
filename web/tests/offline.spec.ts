import type { Page } from "@playwright/test";
import { createHash } from "node:crypto";

import { expect, LANES, link } from "./page";
import { type Files, filesOf, test } from "./sites";

test.use({ serviceWorkers: "allow" });

const output = (page: Page) => page.getByTestId("output");
const releaseOf = (files: Files) => JSON.parse(/type="application\/json">(.*?)</.exec(String(files["index.html"]))[1]);
const savedReleases = (page: Page) => page.evaluate(async () => (await caches.keys()).map((name) => name.split(" ").pop()));

async function expectSaved(page: Page, ...releases: Files[]) {
  await expect.poll(() => savedReleases(page)).toEqual(releases.map((files) => releaseOf(files).id));
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  const state = () =>
    page.evaluate(async () => {
      const { installing, waiting, active } = await navigator.serviceWorker.ready;
      return (installing ?? waiting ?? active).state;
    });
  await expect.poll(state).toBe("activated");
}

async function expectGraph(page: Page) {
  await page.getByRole("tab", { name: "CFG" }).click();
  await expect(page.locator(".canvas svg")).toBeVisible();
}

/** Another release: its page has `mark` as its title, and its engine adds `mark` to the output. */
function nextRelease(files: Files, mark: string): Files {
  const old = releaseOf(files);
  const renamed = (text: string | Buffer) =>
    Object.values<string>(old).reduce((text, name) => text.replaceAll(name, name.replace(/[\da-f]{16}/, `$&${mark}`)), String(text));
  const next = Object.fromEntries(Object.entries(files).map(([name, contents]) => [renamed(name), contents]));
  next["index.html"] = renamed(files["index.html"]).replace(/<title>.*</, `<title>${mark}<`);
  next["service-worker.js"] = renamed(files["service-worker.js"]);
  next[renamed(old.worker)] = `{ const post = postMessage;
    postMessage = (reply) => { if (reply.report) reply.report.output += "; engine ${mark}\\n"; post(reply); };
  }${files[old.worker]}`;
  return next;
}

test("the engine's files are named by their contents", () => {
  const files = filesOf("dist");
  const { engine, worker, graphviz } = releaseOf(files);
  for (const name of [engine, worker, graphviz]) {
    expect(name).toContain(createHash("sha256").update(files[name]).digest("hex").slice(0, 16));
  }
});

test("after one visit everything works offline, and Graphviz waits for the first result", async ({ page, serve }) => {
  const site = await serve(filesOf("dist"));
  site.caching = "no-store";
  const { engine, graphviz } = releaseOf(site.files);
  let releaseEngine: () => void;
  const held = new Promise<void>((resolve) => (releaseEngine = resolve));
  await page.route(`**/${engine}`, (route) => held.then(() => route.continue()));
  await page.goto(site.url);
  await expect(page.getByText("Running")).toBeVisible();
  expect(await page.evaluate(() => navigator.serviceWorker.getRegistration())).toBeUndefined();
  expect(site.requests).not.toContain(graphviz);
  releaseEngine();
  await expectSaved(page, site.files);

  site.stop();
  await page.reload();
  await expect(output(page)).toContainText("define");
  await page.goto(`${site.url}index.html?from=mail${link(LANES, "-passes=instcombine -mcpu=gfx900").slice(2)}`);
  await expect(output(page)).toContainText("store i32 64");
  await expectGraph(page);
});

test("an update never mixes one release's engine with another's page", async ({ page, context, serve }) => {
  const [first, second, third] = ["a1", "b2", "c3"].map((mark) => nextRelease(filesOf("dist"), mark));
  const site = await serve(first);
  const expectRelease = async (tab: Page, mark: string) => {
    await expect(tab).toHaveTitle(mark);
    await expect(output(tab)).toContainText(`; engine ${mark}`);
  };
  const visit = async (mark: string) => {
    const tab = await context.newPage();
    await tab.goto(site.url);
    await expectRelease(tab, mark);
    return tab;
  };
  await page.goto(site.url);
  await expectSaved(page, first);

  // The HTTP cache still holds the first page, and the server has none of its engine.
  site.files = second;
  await expectSaved(await visit("b2"), first, second);
  await expectRelease(page, "a1");
  await expectGraph(page);

  // An update that breaks off leaves the last whole release.
  site.files = Object.fromEntries(Object.entries(third).filter(([name]) => !name.startsWith("graphviz")));
  const tab = await visit("c3");
  await expect.poll(() => site.requests).toContain(releaseOf(third).graphviz);
  await expectSaved(tab, first, second);
  site.stop();
  await expectGraph(await visit("b2"));
});
