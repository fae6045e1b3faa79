import { readFileSync } from "node:fs";

import { commandLine, expect, HOSTILE, LANES, link, manyKernels, test } from "./page";

test("arrow keys step through the passes that changed the IR", async ({ page, ui }) => {
  await page.goto("./#example=clean-up");
  const list = page.getByRole("listbox", { name: "Steps" });
  const steps = list.getByRole("option");
  const diff = page.getByTestId("diff");
  await expect(steps).toHaveText([/sroa @ramp -3 .* ms/, /early-cse @ramp -1/, /simplifycfg/]);
  await expect(diff.locator(".removed").first()).toContainText("alloca");
  await ui.expectAccessible();

  await list.press("ArrowDown");
  // Every later value and block gets a new number, but only the product and its user changed.
  await expect(diff.locator(".removed")).toHaveText([/fmul float %0, %1/, /phi/]);
  await page.getByLabel("Side by side").check();
  await expect(diff.locator(".diff-row", { hasText: "phi" }).locator(".diff-line")).toHaveText([/^-.*phi/, /^\+.*phi/]);

  await page.getByLabel("Unchanged steps").check();
  await page.getByLabel("Filter by pass or function").fill("dce ramp");
  await expect(steps).toHaveText([/dce @ramp no change/]);
  await page.getByLabel("Filter by pass or function").fill("");
  await steps.filter({ hasText: "sroa" }).click();
  await ui.button("Use as input").click();
  await expect(ui.editor).toContainText("phi float");
  await expect(ui.editor).not.toContainText("alloca");
});

test("a pasted log opens as steps", async ({ page }) => {
  await page.goto(link(readFileSync("tests/pasted/two-dumps.txt", "utf8"), "", "pipeline"));
  await page.getByRole("option", { name: /InstCombinePass lanes -1/ }).click();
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
  ["-O2", /^note.* B: .*are subsets/],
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

test("the steps of -O3 nest, and a group unfolds its unchanged ones", async ({ page, ui }) => {
  await page.goto("./#example=hip");
  const list = page.getByRole("listbox", { name: "Steps" });
  await page.getByLabel("Filter by pass or function").fill("licm scale(float");
  await expect(list.locator(".heading").first()).toContainText("cgscc scale(float*, float const*, int)");
  await expect(list.locator(".heading").nth(1)).toContainText(/function scale.*\d+ of \d+/);
  await expect(list.locator(".heading").nth(2)).toContainText("loop %for.");
  await page.getByLabel("Filter by pass or function").fill("");
  const unchanged = list.getByRole("option", { name: /no change/ });
  await expect(unchanged).toHaveCount(0);
  await list.getByRole("option", { name: /sroa/ }).first().click();
  await list.press("ArrowRight");
  await expect(unchanged.first()).toBeVisible();
  await ui.expectAccessible();
  await list.locator(".heading", { hasText: "▾" }).click();
  await expect(unchanged).toHaveCount(0);
  await page.getByLabel("Unchanged steps").check();
  await page.getByLabel("Filter by pass or function").fill("slp");
  await expect(list.getByRole("option")).toHaveText([/slp-vectorizer .* absent/]);
});

test("a search finds where a line appears and goes, in a run and in a log", async ({ page }) => {
  const steps = page.getByRole("listbox", { name: "Steps" }).getByRole("option");
  const search = page.getByLabel("Where a line appears or goes");
  await page.goto("./#example=clean-up");
  await search.fill("  phi float");
  await expect(steps).toHaveText([/sroa @ramp appears/, /simplifycfg @ramp goes/]);
  await expect(page.getByText("Lines by sroa")).toBeVisible();
  await search.fill("no such line");
  await expect(page.getByText("No step brings that text")).toBeVisible();
  await page.goto(link(readFileSync("tests/pasted/two-dumps.txt", "utf8"), "", "pipeline"));
  await search.fill("store i32 32");
  await expect(steps).toHaveText([/InstCombinePass lanes appears/]);
});

test("on a laptop the diff has most of the pane, even with Explain open", async ({ page }) => {
  await page.setViewportSize({ width: 1366, height: 650 });
  await page.goto("./#example=clean-up");
  await page.locator(".cm-line", { hasText: "alloca" }).first().click();
  await expect(page.getByTestId("why")).toContainText("Removed by sroa");
  const [diff, view] = await Promise.all([page.getByTestId("diff").boundingBox(), page.getByRole("tabpanel").boundingBox()]);
  expect(diff.width * diff.height).toBeGreaterThan((view.width * view.height) / 2);
});

test("Compare takes a second module, and names a fault in it", async ({ page, ui }) => {
  await page.goto(link(LANES, "-passes=instcombine -mcpu=gfx900", "compare"));
  await page.getByRole("radio", { name: "Two modules" }).check();
  const fork = commandLine(LANES, "-passes=instcombine", "-mcpu=gfx1100");
  await page.getByLabel("Open B").setInputFiles({ name: "fork.ll", mimeType: "text/plain", buffer: Buffer.from(fork) });
  await expect(page.getByTestId("diff").locator(".removed, .added")).toHaveText([/store i32 64/, /store i32 32/]);
  await ui.expectAccessible();
  await ui.args.fill("-passes=instcombine -mcpu=gfx1100");
  await expect(page.getByText("The two are the same")).toBeVisible();
  await page.getByLabel("Module B").fill("define void @f() {\n  nonsense\n}");
  await expect(page.getByText("B, line 2:")).toBeVisible();
});

test("under Only this function, which suggests names, Compare reports on that one", async ({ page, ui }) => {
  await page.goto(link(`${manyKernels(2)}\ndefine void @_Z5plainv() {\n  ret void\n}`, "-passes=instcombine -mcpu=gfx1100", "compare"));
  await expect(page.getByText("They first part at instcombine, in @k0.")).toBeVisible();
  await ui.button("Filters").click();
  const only = page.getByLabel("Only this function");
  await only.fill("k1");
  await expect(page.getByText("They first part at instcombine, in @k1.")).toBeVisible();
  await expect(page.getByTestId("diff")).toContainText("@k1");
  expect(await only.evaluate(({ list }) => Array.from(list.options, ({ label, value }) => label || value))).toEqual(["@k0", "@k1", "plain()"]);
  await only.fill("@_Z5plainv");
  await expect(page.getByText("plain() is the same after every pass.")).toBeVisible();
  await only.fill("absent");
  await expect(page.getByText("only @absent, which neither side has")).toBeVisible();
});
