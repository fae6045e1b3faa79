import { readFileSync } from "node:fs";

import { expect, HOSTILE, LANES, link, manyKernels, test } from "./page";

test("arrow keys step through the passes that changed the IR", async ({ page, ui }) => {
  await page.goto("./#example=clean-up");
  const list = page.getByRole("listbox", { name: "Steps" });
  const steps = list.getByRole("option");
  const diff = page.getByTestId("diff");
  await expect(steps).toHaveText([/sroa @ramp -3 instructions .* ms/, /early-cse @ramp -1/, /simplifycfg/]);
  await expect(diff.locator(".removed").first()).toContainText("alloca");
  await ui.expectAccessible();

  await list.press("ArrowDown");
  // Every later value and block gets a new number, but only the product and its user changed.
  await expect(diff.locator(".removed")).toHaveText([/fmul float %0, %1/, /phi/]);
  await page.getByLabel("Side by side").check();
  await expect(diff.locator(".diff-row", { hasText: "phi" }).locator(".diff-line")).toHaveText([/^-.*phi/, /^\+.*phi/]);

  await page.getByLabel("Unchanged steps").check();
  await page.getByRole("searchbox").fill("dce ramp");
  await expect(steps).toHaveText([/dce @ramp no change/]);
  await page.getByRole("searchbox").fill("");
  await steps.filter({ hasText: "sroa" }).click();
  await ui.button("Use as input").click();
  await expect(ui.editor).toContainText("phi float");
  await expect(ui.editor).not.toContainText("alloca");
});

test("a pasted log opens as steps", async ({ page }) => {
  await page.goto(link(readFileSync("tests/pasted/two-dumps.txt", "utf8"), "", "pipeline"));
  await page.getByRole("option", { name: /InstCombinePass lanes -1 instruction/ }).click();
  await expect(page.getByTestId("diff").locator(".added")).toHaveText([/store i32 32/]);
});

test("a long timeline is drawn in part, and names stay text", async ({ page, ui }) => {
  await page.goto(link("", "", "pipeline"));
  await expect(page.getByText("No pass ran")).toBeVisible();
  await ui.args.fill("-passes=instcombine -mcpu=gfx900");
  await ui.openFile(manyKernels(1000).replace("@k999", HOSTILE));
  await expect(page.getByText("1000 of 1000 steps changed the IR")).toBeVisible();
  const list = page.getByRole("listbox", { name: "Steps" });
  expect(await list.getByRole("option").count()).toBeLessThan(200);
  await list.press("End");
  await expect(list.getByRole("option", { selected: true })).toContainText(HOSTILE);
  await expect(page.locator("img")).toHaveCount(0);
});

test("Compare names the pass at which wave32 and wave64 part", async ({ page, ui }) => {
  await page.goto("./#example=wave-size&view=compare");
  const diff = page.getByTestId("diff");
  await expect(page.getByText("They first part at instcombine, in @vote.")).toBeVisible();
  await expect(diff).toContainText("br i1 true");
  await ui.expectAccessible();
  await page.getByRole("radio", { name: "Where they part" }).press("ArrowRight");
  await expect(diff).not.toContainText("br i1");
  await expect(diff.locator(".added", { hasText: "store i32 64" })).toBeVisible();
  await expect(diff).not.toContainText("target-features");

  await page.getByLabel("Run A").fill("-passes=instcombine,simplifycfg -mcpu=gfx900");
  await expect(page.getByText("No function differs after any pass")).toBeVisible();
  await page.getByLabel("Run A").fill("-passes=instcombine,dce -mcpu=gfx900");
  await expect(page.getByText("where A runs dce and B runs simplifycfg")).toBeVisible();
  await page.getByLabel("Run A").fill("-passes=verfy");
  await expect(page.getByText(/did you mean .?verify/)).toBeVisible();
  await ui.button("Wave32 against wave64").click();
  await ui.paste(LANES.replace("@lanes", HOSTILE));
  await expect(page.getByText(`They first part at instcombine, in ${HOSTILE}.`)).toBeVisible();
});

for (const [args, warning] of [
  ["-passes=dce -mcpu=gfx9999", /^warning.* B: .*no processor 'gfx9999'/],
  ["-O2", /^warning.* B: .*the result is partial/],
  ["-passes=instcombine", /^note.* B: instcombine is a subset/],
  ["-mcpu=gfx900", /^note.* B: .*beats -mcpu=gfx900/],
  ["-passes=verfy", /^error.* B: .*verfy/],
] as const) {
  test(`Compare says what Arguments would say of ${args}`, async ({ page }) => {
    await page.goto(link(LANES.replace(") {", ') "target-cpu"="gfx1100" {'), "", "compare"));
    await page.getByLabel("Run B").fill(args);
    await expect(page.getByRole("tabpanel").locator(".problem").filter({ hasText: warning })).toBeVisible();
  });
}
