import { expect, HOSTILE, LANES, link, test } from "./page";

test("the slider sets the parts, and a copy shows what pulled it in", async ({ page, ui }) => {
  await page.goto("./#example=split");
  await expect(page.getByRole("meter")).toHaveCount(3);
  await expect(page.getByRole("row", { name: /^@scale/ }).getByText("copy")).toHaveCount(2);
  await ui.button("@scale").press("Enter");
  await expect(page.getByText("@decode → @gamma → @scale")).toBeVisible();
  await expect(page.getByText("@normalise → @scale")).toBeVisible();
  await ui.expectAccessible();
  await page.getByRole("slider", { name: "Parts" }).press("ArrowLeft");
  await expect(page.getByRole("meter")).toHaveCount(2);
  await expect(page.getByTestId("split-command")).toHaveText("llvm-split -mtriple=amdgcn-amd-amdhsa -j=2");
  await ui.button("Read x0").click();
  await expect.poll(() => page.getByTestId("part").textContent()).toBe(await ui.download(ui.button("Download x0")));
});

test("a link keeps the view and its settings", async ({ page, ui }) => {
  await page.goto("./#example=ignore-callees");
  await expect(page.getByText(/Heeding !callees, they would cost \d+/)).toBeVisible();
  const address = await ui.copy(ui.button("Copy link"));
  await page.goto("about:blank");
  await page.goto(address);
  await expect(page.getByLabel("Ignore !callees")).toBeChecked();
  await expect(page.getByRole("meter")).toHaveCount(1);
});

test("the passes' output is split, names stay text, and other targets are named", async ({ page, ui }) => {
  await page.goto(link(LANES.replace("@lanes", HOSTILE), "-passes=instcombine -mcpu=gfx900", "partitions"));
  await expect(page.getByRole("rowheader")).toContainText("<img src=x onerror=alert(1)>");
  await ui.button("Read x0").click();
  await expect(page.getByTestId("part")).toContainText("store i32 64");
  await expect(page.locator("img")).toHaveCount(0);
  await ui.args.fill("-mtriple=nvptx64");
  await ui.paste("define void @f() { ret void }");
  await expect(page.getByText("Splitting is for AMDGPU modules")).toBeVisible();
});

test("the passes' output is split under -disable-output too", async ({ page, ui }) => {
  await page.goto(link(LANES, "-passes=instcombine -mcpu=gfx900 -disable-output", "partitions"));
  expect(await ui.download(ui.button("Download x0"))).toContain("store i32 64");
});
