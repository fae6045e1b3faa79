import { readFileSync } from "node:fs";

import { expect, LANES, link, manyKernels, test } from "./page";

const frozen = (name: string) => readFileSync(`web/tests/frozen/${name}`, "utf8");

test("edits survive a reload, even of a link", async ({ page, ui }) => {
  await page.goto(link(LANES, "-mcpu=gfx900"));
  await ui.editor.pressSequentially("; mine");
  await page.reload();
  await expect(ui.editor).toContainText("; mine");
  await expect(ui.args).toHaveValue("-mcpu=gfx900");
});

test("a link never destroys saved work", async ({ page, ui }) => {
  await page.goto(link(""));
  await ui.paste(LANES.replace("@lanes", "@mine"));
  await expect(ui.output).toContainText("@mine");

  await page.goto(link(LANES));
  await expect(ui.output).toContainText("@lanes");
  await page.goto("./");
  await expect(ui.output).toContainText("@mine");

  await page.goto(link(LANES));
  await expect(ui.output).toContainText("@lanes");
  await ui.args.fill("-mcpu=gfx900");
  await expect(ui.picker("Drafts").locator("option")).toHaveText(["Drafts", /^@lanes/, /^@mine/]);
  await ui.picker("Drafts").selectOption({ index: 2 });
  await expect(ui.editor).toContainText("@mine");
});

test("a copied link opens the same work, and a damaged one says so", async ({ page, ui }) => {
  await page.goto(link(`; é & 100%\n${LANES}`));
  await ui.waveSize("64").check();
  await expect(ui.args).toHaveValue(/wavefrontsize/);
  await ui.button("Copy link").click();
  const address = await ui.clipboard();
  await page.goto("./#ir=%C3");
  await expect(page.getByRole("alert")).toContainText("damaged");
  await page.evaluate(() => localStorage.clear());
  await page.goto("about:blank");
  await page.goto(address);
  await expect(ui.editor).toContainText("; é & 100%");
  await expect(ui.waveSize("64")).toBeChecked();
});

test("a 14 MB module prints, and survives a reload", async ({ page, ui }) => {
  const lastLines = () => ui.output.evaluate((node) => node.textContent?.slice(-1000));
  await page.goto(link(""));
  await ui.openFile(manyKernels(82_000));
  await expect.poll(lastLines, { timeout: 60_000 }).toContain("@k81999(");
  await page.reload();
  await expect.poll(lastLines, { timeout: 60_000 }).toContain("@k81999(");
});

// These samples are as release 0.1 stored them. Add to them; never change them.

test("a frozen link opens", async ({ page, ui }) => {
  await page.goto(`./${frozen("link-1.txt").trim()}`);
  await expect(ui.editor).toHaveText('@frozen = constant [3 x i8] c"é+"');
  await expect(ui.args).toHaveValue("-mattr=+xnack");
});

test("frozen drafts open", async ({ page, ui }) => {
  await page.goto(link(""));
  await page.evaluate((items) => Object.assign(localStorage, items), JSON.parse(frozen("drafts-1.json")));
  await page.goto("./");
  await expect(ui.output).toContainText("@newer");
  await expect(ui.args).toHaveValue("-mcpu=gfx900");
  await ui.picker("Drafts").selectOption("0b");
  await expect(ui.editor).toHaveText("@older = global i8 1");
});

test("a frozen link opens its view and its settings for splitting", async ({ page }) => {
  await page.goto(`./${frozen("link-1-split.txt").trim()}`);
  await expect(page.getByTestId("split-command")).toContainText("-j=5");
});

test("a frozen draft keeps its settings for splitting", async ({ page, ui }) => {
  await page.goto(link(""));
  await page.evaluate((items) => Object.assign(localStorage, items), JSON.parse(frozen("drafts-1-split.json")));
  await page.goto("./");
  await ui.tab("Partitions").click();
  await expect(page.getByTestId("split-command")).toContainText("-j=5");
});
