import { expect, LANES, link, test } from "./page";

test("the diff shows only what the passes did", async ({ page, ui }) => {
  await page.goto(link(`; gone\n${LANES}`, "-mcpu=gfx900"));
  await ui.tab("Output").press("ArrowRight");
  await expect(ui.tab("Diff")).toBeFocused();
  await expect(page.getByText("The passes changed nothing.")).toBeVisible();
  await ui.args.fill("-mcpu=gfx900 -passes=instcombine");
  const diff = page.getByTestId("diff");
  await expect(diff.locator(".added")).toHaveText(["+  store i32 64, ptr addrspace(1) %out, align 4"]);
  await expect(diff.locator(".removed")).toHaveCount(2);
});

test("remarks are listed by function, and names stay text", async ({ page, ui }) => {
  const name = "<img src=x onerror=alert(1)>";
  await page.goto(link(LANES.replace("@lanes", `@"${name}"`), "-passes=kernel-info"));
  await expect(ui.output).toContainText(name);
  await ui.args.fill("-passes=kernel-info,instcombine -mcpu=gfx900");
  await ui.tab("Diff").click();
  await expect(page.getByTestId("diff")).toContainText(name);
  await ui.tab("Diff").press("ArrowRight");
  await expect(page.getByTestId("remarks").getByRole("heading")).toHaveText(`@${name}`);
  await expect(page.getByTestId("remarks")).toContainText("FlatAddrspaceAccesses = 0");
  await page.getByTestId("remarks").getByRole("button").first().press("Enter");
  await expect(page.locator(".cm-activeLine")).toContainText("%w = call");
  expect(await ui.download(ui.button("Download"))).toContain(name);
  await expect(page.locator("img")).toHaveCount(0);
});

for (const view of ["output", "diff", "remarks"]) {
  test(`the ${view} tab is accessible`, async ({ page, ui }) => {
    await page.goto(`./#example=wave-size&view=${view}`);
    await expect(page.getByRole("tabpanel")).toContainText("@vote");
    await ui.expectAccessible();
  });
}

test("every view fits a phone", async ({ page, ui }) => {
  await page.goto("./");
  await expect(ui.output).toContainText("@vote");
  await page.setViewportSize({ width: 400, height: 800 });
  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    await ui.settled();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(400);
  }
});
