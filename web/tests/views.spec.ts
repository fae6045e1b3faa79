import { expect, LANES, link, manyKernels, test } from "./page";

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
  await page.goto(link(`; CHECK: @k0\n${manyKernels(2)}`, "-passes=instcombine,kernel-info -mcpu=gfx900"));
  await expect(page.getByRole("tab")).toHaveCount(11);
  await page.setViewportSize({ width: 400, height: 800 });
  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    await ui.settled();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(400);
  }
});

test("side by side, the left has the input's numbers and the right the output's", async ({ page }) => {
  const ir = "define i32 @f(i32 %0) {\n  %2 = add i32 %0, 1\n  %3 = mul i32 %0, 2\n  %4 = sub i32 %3, 5\n  ret i32 %4\n}";
  await page.goto(link(ir, "-passes=dce", "diff"));
  await page.getByLabel("Side by side").check();
  const side = (half: string) => page.locator(".diff-row", { hasText: "  " }).locator(`.diff-line:${half}-child`).filter({ hasText: /=|ret/ });
  await expect(side("first")).toContainText(["%2 = add", "%3 = mul", "%4 = sub i32 %3", "ret i32 %4"]);
  await expect(side("last")).toContainText(["%2 = mul", "%3 = sub i32 %2", "ret i32 %3"]);
});

test("the diff of a caller shows its call replaced by the body", async ({ page, ui }) => {
  const body = "  store i8 1, ptr @x, align 1\n  store i8 2, ptr @x, align 1\n  ret void\n}";
  const ir = `@x = global i8 0\ndefine internal void @g() alwaysinline {\n${body}\ndefine void @f() {\n  call void @g()\n  ret void\n}`;
  await page.goto(link(ir, "-passes=always-inline", "diff"));
  await ui.button("Filters").click();
  await page.getByLabel("Only this function").fill("f");
  const lines = page.getByTestId("diff").locator(".diff-line");
  await expect(lines).toHaveText(["define void @f() {", "- call void @g()", /^\+ +store i8 1/, /^\+ +store i8 2/, "ret void", "}"]);
});
