// What is set in a view outlives a change of tab, an edit and a reload, and travels in the link.
// What belongs to one input goes with it.

import type { Page } from "@playwright/test";

import { expect, frozen, LANES, link, manyKernels, parts, test } from "./page";

const TWO_RUNS = `; RUN: opt -S %s | FileCheck %s\n; RUN: opt -S -passes=dce %s | FileCheck %s\n; CHECK: @k0\n${manyKernels(3)}`;

/** For each view: what a user sets there, and how it shows. */
const SETTINGS: Record<string, [set: (page: Page) => Promise<unknown>, holds: (page: Page) => Promise<unknown>]> = {
  Diff: [(page) => page.getByLabel("Side by side").check(), (page) => expect(page.locator(".diff-row").first()).toBeVisible()],
  Checks: [(page) => page.getByLabel("RUN line").selectOption({ index: 1 }), (page) => expect(page.getByLabel("RUN line")).toHaveValue("1")],
  Pipeline: [
    async (page) => {
      await page.getByLabel("Unchanged steps").check();
      await page.getByLabel("Filter by pass or function").fill("dce k1");
    },
    (page) => expect(page.getByRole("listbox", { name: "Steps" }).getByRole("option")).toHaveText([/dce @k1 no change/]),
  ],
  Compare: [
    async (page) => {
      await page.getByLabel("Run A").fill("-passes=dce -mcpu=gfx900");
      await page.getByLabel("Run B").fill("-passes=instcombine -mcpu=gfx900");
    },
    (page) => expect(page.getByText("where A runs dce and B runs instcombine")).toBeVisible(),
  ],
  CFG: [(page) => page.getByRole("radio", { name: "Before" }).check(), (page) => expect(page.getByTestId("graph")).toContainText("wavefrontsize")],
  Lanes: [
    async (page) => {
      await page.getByRole("radio", { name: "Before" }).check();
      await parts(page).settled();
      await parts(page).button("Step forwards").click();
    },
    (page) => expect(page.getByTestId("step")).toHaveText("2 of 3"),
  ],
  Kernels: [
    async (page) => {
      await page.getByRole("button", { name: /^Function/ }).dblclick();
      await page.getByRole("button", { name: "1 → 0" }).first().click();
    },
    async (page) => {
      await expect(page.getByRole("rowheader").first()).toContainText("@k2");
      await expect(page.getByTestId("figure")).toContainText("Direct calls of @k2");
    },
  ],
  Partitions: [(page) => parts(page).button("Read x1").click(), (page) => expect(page.getByTestId("part")).toContainText("define")],
};

for (const [view, [set, holds]] of Object.entries(SETTINGS)) {
  test(`${view} keeps what is set in it`, async ({ page, ui, newTab }) => {
    await page.goto(link(TWO_RUNS, "-passes=instcombine,dce -mcpu=gfx900"));
    await ui.tab(view).click();
    await set(page);
    await holds(page);
    await ui.tab("Output").click();
    await ui.tab(view).click();
    await holds(page);
    // The first reload is of a link, and the second of a draft.
    await page.reload();
    await holds(page);
    await ui.args.fill("-passes=instcombine,dce -mcpu=gfx906");
    await ui.settled();
    await holds(page);
    await page.reload();
    await holds(page);
    const other = await newTab();
    await other.goto(await ui.copy(ui.button("Copy link")));
    await holds(other);
  });
}

test("a draft comes back with its view, its filters and its second module", async ({ page, ui }) => {
  await page.goto(link(LANES, "", "compare"));
  await page.getByRole("radio", { name: "Two modules" }).check();
  await page.getByLabel("Module B").fill(LANES.replace("i32 %w,", "i32 7,"));
  await ui.button("Filters").click();
  await page.getByLabel("Only this function").fill("lanes");
  await ui.picker("Gallery").selectOption("wave-size");
  await expect(ui.output).toContainText("@vote");
  await page.reload();
  await ui.openDraft("@lanes");
  await expect(page.getByTestId("diff").locator(".added")).toHaveText([/store i32 7/]);
  await expect(ui.button("Filters")).toHaveAttribute("data-count", "1");
});

test("the CFG keeps the selected value on either side", async ({ page }) => {
  await page.goto("./#example=wave-size&view=cfg");
  const selected = page.getByRole("listbox", { name: "Lines of the function" }).getByRole("option", { selected: true });
  await page.getByRole("option", { name: /store i32 32/ }).click();
  await page.getByRole("radio", { name: "Before" }).check();
  await expect(selected).toContainText("store i32 %size");
  await page.getByRole("option", { name: /%size = call/ }).click();
  await page.getByRole("radio", { name: "After" }).check();
  await expect(page.getByTestId("why")).toContainText("Removed by instcombine");
  await page.getByRole("radio", { name: "Before" }).check();
  await expect(selected).toContainText("%size = call");
});

test("Checks keeps its place and its marks through a typo and a change of tab", async ({ page, ui }) => {
  const checks = Array.from({ length: 100 }, (_, index) => `; CHECK: @k${index}(\n`).join("");
  await page.goto(link(`${manyKernels(100).replace("\n", "\n; RUN: opt -S %s | FileCheck %s\n")}${checks}`, "", "checks"));
  const list = page.getByRole("listbox", { name: "Checks" });
  const top = () => list.evaluate((node) => node.scrollTop);
  await list.evaluate((node) => node.scrollTo(0, 1100));
  await expect(list).toContainText("@k90(");
  await ui.editor.press("ControlOrMeta+Home");
  await page.keyboard.insertText("@typo = nonsense\n");
  await expect(page.getByText("Before the error in the IR")).toBeVisible();
  await ui.settled();
  await expect(page.getByTestId("input").locator(".verdict")).toHaveText(["✓"]);
  expect(await top()).toBe(1100);
  await page.keyboard.press("ControlOrMeta+z");
  await expect(page.getByText("Before the error")).toHaveCount(0);
  await ui.tab("Output").click();
  await ui.tab("Checks").click();
  await expect.poll(top).toBe(1100);
});

test("Kernels stays where it is when a figure is selected", async ({ page, ui }) => {
  await page.goto(link(manyKernels(200), "", "kernels"));
  await page.getByRole("tabpanel").locator(".table").evaluate((node) => node.scrollTo(0, 2800));
  const figure = page.getByRole("row", { name: /^@k120 / }).getByRole("button", { name: "1", exact: true });
  await figure.click();
  await expect(page.getByTestId("figure")).toContainText("@k120");
  await ui.settled();
  await expect(figure).toBeInViewport();
  await expect(figure).toBeFocused();
});

for (const way of ["paste", "openFile"] as const) {
  test(`the one function and a reduction go with their input, but hidden metadata stays: ${way}`, async ({ page, ui }) => {
    await page.goto(link(LANES));
    await ui.button("Reduce").click();
    await page.getByLabel("Regular expression").fill("store");
    await ui.button("Start").dblclick();
    await expect(page.getByText(/^Done/)).toBeVisible();
    await ui.button("Filters").click();
    await page.getByLabel("Metadata", { exact: true }).check();
    await page.getByLabel("Only this function").fill("lanes");
    await page.keyboard.press("Escape");
    await ui[way](manyKernels(1));
    await expect(ui.output).toContainText("@k0");
    await expect(ui.button("Filters")).toHaveAttribute("data-count", "1");
    await ui.button("Reduce").click();
    await expect(ui.button("Start")).toBeDisabled();
    await expect(page.getByTestId("reduced")).toHaveCount(0);
  });
}

// This sample is as a release wrote it. Add to it; never change it.

test("a frozen session with settings of the views opens whole", async ({ page, ui }) => {
  await page.goto(link(""));
  await ui.openFile(frozen("session-1-knobs.ll"));
  await expect(page.getByTestId("diff").locator(".diff-row", { hasText: "ret i8" })).toHaveText(/ret i8 1.*ret i8 2/);
  await expect(page.locator(".chip.off")).toContainText("sroa");
  expect(await ui.exported("Session file")).toBe(frozen("session-1-knobs.ll"));
});
