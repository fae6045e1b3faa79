import type { Page } from "@playwright/test";
import { createHash } from "node:crypto";

import { type Files, filesOf } from "../host";
import { expect, LANES, link, test } from "./page";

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

const hash = (contents: string | Buffer) => createHash("sha256").update(contents).digest("hex").slice(0, 16);

/** Another release: its page has `mark` as its title, and its engine adds `mark` to the output. */
function nextRelease(files: Files, mark: string): Files {
  const { worker, graphviz, id } = releaseOf(files);
  const next = { ...files, "index.html": String(files["index.html"]).replace(/<title>.*</, `<title>${mark}<`) };
  const rename = (from: string, to: string) => {
    for (const name of ["index.html", "service-worker.js"]) next[name] = String(next[name]).replaceAll(from, to);
  };
  const changed = {
    [graphviz]: `/* ${mark} */${files[graphviz]}`,
    [worker]: `{ const post = postMessage;
      postMessage = (reply) => { if (reply.report) reply.report.output += "; engine ${mark}\\n"; post(reply); };
    }${files[worker]}`,
  };
  for (const [name, contents] of Object.entries(changed)) {
    const renamed = name.replace(/[\da-f]{16}/, hash(contents));
    next[renamed] = contents;
    rename(name, renamed);
  }
  rename(id, id + mark);
  return Object.fromEntries(Object.entries(next).filter(([name]) => !(name in changed)));
}

test("every file that the page loads is named by what is shipped", () => {
  const files = filesOf("dist");
  const others = Object.keys(files).filter((name) => !name.startsWith("manual/") && !name.includes(`-${hash(files[name])}.`));
  expect(others.sort().join(" ")).toBe("LICENSE NOTICE THIRD-PARTY-LICENSES.txt embed.html embed.js index.html service-worker.js");
});

test("an error page with status 200 is not saved, shown or copied from an earlier release", async ({ page, serve }) => {
  const files = filesOf("dist");
  const { graphviz } = releaseOf(files);
  const site = await serve({ ...files, [graphviz]: "Please try again later" });
  await page.goto(site.url);
  // Once as any cache has it, and once past them.
  await expect.poll(() => site.requests.filter((name) => name === graphviz)).toHaveLength(2);
  await expect.poll(() => page.evaluate(async () => Boolean(await navigator.serviceWorker.getRegistration()))).toBe(false);
  expect(await savedReleases(page)).toEqual([]);

  await page.evaluate(async (name) => (await caches.open("earlier")).put(name, new Response("Oops")), graphviz);
  site.files = files;
  await page.reload();
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  site.files = { "index.html": "Please try again later" };
  await page.reload();
  await expectGraph(page);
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
