import { expect, frozen, LANES, link, test } from "./page";

test("a copied link opens the same work, and a damaged one says so", async ({ page, ui }) => {
  await page.goto(link(`; é & 100%\n${LANES}`));
  await ui.waveSize("64").check();
  await expect(ui.args).toHaveValue(/wavefrontsize/);
  const address = await ui.copy(ui.button("Copy link"));
  await page.goto("./#ir=%C3");
  await expect(page.getByRole("alert")).toContainText("damaged");
  await page.evaluate(() => localStorage.clear());
  await page.goto("about:blank");
  await page.goto(address);
  await expect(ui.editor).toContainText("; é & 100%");
  await expect(ui.waveSize("64")).toBeChecked();
});

// These samples are as release 0.1 stored them. Add to them; never change them.

test("a frozen link opens", async ({ page, ui }) => {
  await page.goto(`./${frozen("link-1.txt").trim()}`);
  await expect(ui.editor).toHaveText('@frozen = constant [3 x i8] c"é+"');
  await expect(ui.args).toHaveValue("-mattr=+xnack");
});

test("a frozen link opens its view and its settings for splitting", async ({ page }) => {
  await page.goto(`./${frozen("link-1-split.txt").trim()}`);
  await expect(page.getByTestId("split-command")).toContainText("-j=5");
});
