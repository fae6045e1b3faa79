import type { Page } from "@playwright/test";

import { expect, HOSTILE, link, test } from "./page";

const rows = (page: Page) => page.getByRole("listbox", { name: "Instructions" });
const selected = (page: Page) => rows(page).getByRole("option", { selected: true });
const buffers = (page: Page) => page.getByRole("group", { name: "Buffers" });
const lane = (page: Page, number: number) => page.getByRole("button", { name: new RegExp(`^Lane ${number}:`) });

test("the mask narrows in a divergent loop and widens after it, and a row shows its value in every lane", async ({ page, ui }) => {
  await page.goto("./#example=divergent-loop");
  await expect(buffers(page)).toContainText("%out = 1 1 2 2 3 3 3 3 4");
  const trips = rows(page).getByRole("option", { name: /%bits = / });
  await expect(trips.nth(0).getByRole("img")).toHaveAccessibleName("lanes 0 to 31");
  await expect(trips.nth(2).getByRole("img")).toHaveAccessibleName("lanes 4 to 31");
  await trips.nth(2).click();
  await expect(lane(page, 3)).toHaveAccessibleName("Lane 3: not active");
  await expect(lane(page, 4)).toHaveAccessibleName("Lane 4: 3");
  await expect(page.locator(".cm-activeLine")).toContainText("%bits = add");

  await ui.button("Step back").click();
  await expect(selected(page)).toContainText("lshr i32 %rest");
  await ui.button("Step forwards").dblclick();
  await expect(selected(page)).toContainText("icmp");
  await rows(page).press("End");
  await expect(selected(page)).toHaveAccessibleName(/^lanes 0 to 31 .*ret void/);
  await ui.expectAccessible();

  await ui.picker("Wave").selectOption("Wave 1");
  await expect(lane(page, 0)).toHaveAccessibleName("Lane 0: 32");
});

test("the launch can be edited, says what is wrong with it, and travels in a link", async ({ page, ui, newTab }) => {
  await page.goto("./#example=divergent-loop");
  await page.getByLabel("Block").fill("3");
  await expect(buffers(page)).toHaveText("%out = 1 1 2");
  await page.getByLabel("%out").fill("7");
  await expect(page.locator(".problem.error")).toContainText("a pointer takes a buffer");
  await page.getByLabel("%out").fill("i32[4]=9");
  await page.getByLabel("Grid").fill("2");
  await expect(buffers(page)).toHaveText("%out = 1 1 2 9");
  await page.getByLabel("Group", { exact: true }).fill("1");
  await ui.settled();
  await expect(selected(page)).toContainText("workitem.id.x");

  const other = await newTab();
  await other.goto(await ui.copy(ui.button("Copy link")));
  await expect(buffers(other)).toHaveText("%out = 1 1 2 9");
  await ui.button("Defaults").click();
  await expect(page.getByLabel("%out")).toHaveValue("i32[64]");
});

test("a ballot follows the wave size", async ({ page, ui }) => {
  await page.goto("./#example=ballot");
  await expect(buffers(page)).toContainText(/ 14 14 15 15$/);
  await ui.waveSize("64").check();
  await expect(buffers(page)).toContainText(/ 16 16 16 16$/);
  await expect(selected(page).getByRole("img")).toHaveAccessibleName("lanes 0 to 63");
});

test("a run that stops opens at the lane at fault, and runs on once it is mended", async ({ page, ui }) => {
  await page.goto("./#example=missing-barrier");
  await expect(page.locator(".problem.error")).toContainText("a race");
  await expect(ui.picker("Wave")).toHaveValue("1");
  await expect(selected(page)).toContainText("store i32 %id");
  await ui.expectAccessible();
  await ui.editor.getByText("; call void").click();
  await ui.editor.press("ControlOrMeta+/");
  await expect(buffers(page)).toContainText("%out = 63 62 61");
});

test("the check goes to the pass, the line and the lane of a miscompile", async ({ page, ui }) => {
  await page.goto("./#example=miscompile");
  await ui.button("Check the passes").click();
  await expect(page.getByTestId("verdicts")).toContainText(/@steps: differs: %out\[\d+\] was .* after fix-irreducible/);
  await expect(ui.button("2. fix-irreducible ×")).toBeVisible();
  await expect(selected(page)).toContainText("store i32");
  await expect(page.locator(".cm-activeLine")).toContainText("store i32");
  await expect(page.getByRole("button", { name: /^Lane \d+:/, pressed: true })).toBeVisible();
  await ui.expectAccessible();

  await ui.args.fill("-passes=instsimplify -mcpu=gfx1100");
  await expect(page.getByTestId("verdicts")).toBeEmpty();
  await ui.button("Check the passes").click();
  await expect(page.getByTestId("verdicts")).toContainText(/no difference on \d+ inputs/);
});

test("Reduce keeps a miscompile", async ({ page, ui }) => {
  await page.goto("./#example=miscompile");
  await ui.button("Reduce").click();
  await ui.picker("Condition").selectOption("the passes change the result");
  await ui.button("Start").click();
  await expect(page.getByText(/^Done/)).toBeVisible();
  await expect(page.getByTestId("reduced")).toContainText("phi");
});

test("a long run comes a page at a time, and names stay text", async ({ page, ui }) => {
  const ir = `define i32 ${HOSTILE}(i32 %"<b>") {
    entry: br label %loop
    loop: %i = phi i32 [ 0, %entry ], [ %next, %loop ]
      %next = add i32 %i, 1
      %more = icmp ult i32 %next, 600
      br i1 %more, label %loop, label %end
    end: ret i32 %next
  }`;
  await page.goto(link(ir, "", "lanes"));
  await expect(page.getByTestId("step")).toHaveText("1 of 2402");
  await expect(page.getByLabel('%"<b>"')).toHaveValue("3");
  await ui.button("On a thousand steps").dblclick();
  await ui.button("Step forwards").click();
  await expect(page.getByTestId("step")).toHaveText("2002 of 2402");
  await expect(lane(page, 0)).toHaveAccessibleName("Lane 0: 500");
  await expect(buffers(page)).toHaveText("ret = 600");
  await expect(page.locator("img")).toHaveCount(0);
  await ui.button("Check the passes").click();
  await expect(page.getByTestId("verdicts")).toContainText("There is no pass to check");
});
