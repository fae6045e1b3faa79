// No view may label a result as another, or hand it out, while the right one is on its way.

import type { Page } from "@playwright/test";

import { commandLine, expect, LANES, link, test } from "./page";

// Each reply of an engine waits for a lock, which a test can take.
test.beforeEach(({ ui }) =>
  ui.plantInEngine(`{ const post = postMessage;
    postMessage = (reply) => navigator.locks.request("replies", () => post(reply));
  }`),
);

/** Holds back the engines' replies, until the function that it returns is called. */
async function holdReplies(page: Page) {
  const hold = () => new Promise((taken) => navigator.locks.request("replies", () => new Promise((release) => taken({ release }))));
  const lock = await page.evaluateHandle(hold);
  return () => lock.evaluate(({ release }) => release());
}

test("Use as input waits for the step that is selected", async ({ page, ui }) => {
  await page.goto("./#example=clean-up");
  await expect(page.getByText("Lines by sroa")).toBeVisible();
  await ui.settled();
  const release = await holdReplies(page);
  await page.getByRole("option", { name: /simplifycfg/ }).click();
  await ui.button("Use as input").click();
  await expect(page.getByText("Lines by")).toHaveCount(0);
  await expect(ui.editor).toContainText("alloca");
  await release();
  await expect(ui.editor).not.toContainText("alloca");
  await expect(ui.editor).toContainText("select");
});

test("the CFG's step is one that the pipeline has", async ({ page, ui }) => {
  await page.goto("./#example=clean-up&view=cfg");
  const chosen = ui.picker("Step").locator("option:checked");
  for (const label of ["2. early-cse", "3. simplifycfg"]) await ui.picker("Step").selectOption({ label });
  await ui.args.fill("-passes=sroa,early-cse");
  await expect(ui.picker("Step").locator("option")).toHaveCount(3);
  await page.getByRole("radio", { name: "Before" }).check();
  await expect(page.getByTestId("graph")).toContainText("alloca");
  await expect(chosen).toHaveText("All the passes");
  await ui.picker("Step").selectOption({ label: "2. early-cse" });
  await expect(page.getByTestId("graph")).not.toContainText("alloca");
});

for (const [view, buttons] of Object.entries({
  output: ["Copy", "Download", "Copy command"],
  remarks: ["Download"],
  cfg: ["Download SVG", "Download DOT"],
  "call-graph": ["Download SVG", "Download DOT"],
  partitions: ["Download x0", "Copy"],
})) {
  test(`the ${view} tab hands out nothing that a run is about to replace`, async ({ page, ui }) => {
    await page.goto(link(LANES, "-passes=kernel-info", view));
    for (const name of buttons) await expect(ui.button(name)).toBeEnabled();
    const release = await holdReplies(page);
    await ui.args.fill("-passes=kernel-info,instcombine -mcpu=gfx900");
    for (const name of buttons) await expect(ui.button(name)).toBeDisabled();
    await release();
    for (const name of buttons) await expect(ui.button(name)).toBeEnabled();
  });
}

test("Compare gives no verdict on lines that it has not run", async ({ page }) => {
  await page.goto("./#example=wave-size&view=compare");
  await expect(page.getByText("They first part")).toBeVisible();
  const release = await holdReplies(page);
  await page.getByLabel("Run A").fill(await page.getByLabel("Run B").inputValue());
  await expect(page.getByText("They first part")).toHaveCount(0);
  await release();
  await expect(page.getByText("No function differs")).toBeVisible();
});

test("checks do not pass on the output from before an error", async ({ page, ui }) => {
  await page.goto(link(`; CHECK: @lanes\n${LANES}`, "", "checks"));
  const marks = page.getByTestId("input").locator(".verdict");
  await expect(marks).toHaveText(["✓"]);
  await ui.args.fill("-passes=verfy");
  await expect(page.getByText("no output to check")).toBeVisible();
  await expect(marks).toHaveCount(0);
  await expect(page.getByText("passed")).toHaveCount(0);
});

test("one input's verdicts do not show on the next", async ({ page, ui }) => {
  const test = (check: string) => `; RUN: opt -S %s | FileCheck %s\n; CHECK: ${check}\n${LANES}`;
  await page.goto(link(test("@lanes")));
  const marks = page.getByTestId("input").locator(".verdict");
  await expect(marks).toHaveText(["✓", "✓"]);
  const release = await holdReplies(page);
  await ui.openFile(test("@absent"));
  await expect(ui.editor).toContainText("@absent");
  await expect(marks).toHaveCount(0);
  await expect(page.getByText("passed")).toHaveCount(0);
  await release();
  await expect(marks).toHaveText(["✗", "✗"]);
});

test("a reduction says when its input has changed", async ({ page, ui }) => {
  await page.goto(link(LANES));
  await ui.button("Reduce").click();
  const panel = page.getByRole("region", { name: "Reduce", exact: true });
  await panel.getByRole("textbox").fill("store");
  await ui.button("Start").click();
  await expect(panel).toContainText("Done");
  await expect(panel).not.toContainText("Stale");
  await ui.args.fill("-passes=dce");
  await expect(panel).toContainText("Stale");
  await expect(ui.output).toHaveText(commandLine(LANES, "-passes=dce"));
});
