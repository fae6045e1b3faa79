import { expect, HOSTILE, LANES, link, manyKernels, test } from "./page";

test("a value in the output is explained, by mouse and by keyboard", async ({ page, ui }) => {
  await page.goto("./#example=divergence&view=output");
  await ui.output.getByText("%total").first().click();
  const chain = page.getByRole("list", { name: "Why it diverges" });
  await expect(chain.getByRole("listitem")).toHaveText([/^%total uses %next/, /^br/, /^%more/, /^%lane/]);
  await ui.expectAccessible();
  await chain.getByRole("button", { name: "%lane" }).click();
  await expect(page.locator(".cm-activeLine")).toContainText("%lane = call");

  const subject = page.getByTestId("why").locator(".subject");
  await ui.output.press("Escape");
  await expect(subject).toHaveCount(0);
  await ui.output.press("Enter");
  await expect(subject).toContainText("%lane = call");
  await ui.output.press("ArrowDown");
  await expect(subject).toHaveText("br label %loop");
});

test("rows of the output are counted past switches, unnamed blocks and arguments", async ({ page, ui }) => {
  const ir = `target triple = "amdgcn-amd-amdhsa"
define i32 ${HOSTILE}(ptr %flat, i32 inreg %same) {
  switch i32 %same, label %1 [ i32 0, label %1 ]
1:
  %loaded = load i32, ptr %flat
  ret i32 %loaded
}`;
  await page.goto(link(ir));
  const subject = page.getByTestId("why").locator(".subject");
  for (const [text, line] of [["load", /^%loaded/], ["%same", "i32 %same"], ["%flat", "ptr %flat"], ["switch", /^switch/]] as const) {
    await ui.output.getByText(text, { exact: true }).first().click();
    await expect(subject).toHaveText(line);
  }
  await expect(page.locator("img")).toHaveCount(0);
});

test("a line of the input is explained, with the rule that removed it", async ({ page, ui }) => {
  await page.goto(link(LANES.replace("  store i32 %w", "  %id = load i32, ptr null\n  %twice = add i32 %id, %id\n  store i32 %twice").replace("ptr null", "ptr addrspace(1) %out"), "-passes=instcombine"));
  await page.locator(".cm-line", { hasText: "%twice = add" }).click();
  const why = page.getByTestId("why");
  await expect(why).toContainText(/Removed by instcombine\. On that line instcombine applied double\./);
  await why.getByRole("list", { name: "What took its place" }).getByRole("button").click();
  await expect(why).toContainText(/%twice = shl.*Made by instcombine\. From input line 6/);

  await ui.tab("Pipeline").click();
  await expect(page.getByRole("list", { name: "Rules that changed an instruction" })).toContainText("add %twice: double");
});

test("the graphs follow the editor, and the editor follows them", async ({ page, ui }) => {
  await page.goto("./#example=divergence");
  const [node, line] = [page.locator(".canvas .selected"), page.locator(".cm-activeLine")];
  await page.locator(".cm-line", { hasText: "%total =" }).click();
  await expect(node).toContainText("done:");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowUp");
  await expect(node).toContainText("loop:");
  await page.locator(".canvas .node").first().click();
  await expect(line).toHaveText("entry:");

  await page.goto("./#example=callees");
  await expect(page.locator(".canvas .node", { hasText: "@publish" })).toBeVisible();
  await page.locator(".cm-line", { hasText: /^define.*@invert/ }).click();
  await expect(node).toContainText("@invert");
  await page.locator(".canvas .node", { hasText: "@publish" }).click();
  await expect(line).toContainText(/^define.*@publish/);
  await ui.tab("CFG").click();
  await expect(ui.picker("Function")).toHaveValue("@publish");
});

for (const [view, role, selector] of [["kernels", "row", ".table"], ["partitions", "row", ".table"], ["remarks", "listitem", ".list"]] as const) {
  test(`a long list of ${view} draws only the rows near the screen`, async ({ page, ui }) => {
    await page.goto(link("", "-passes=kernel-info", view));
    await ui.openFile(manyKernels(500).replace("@k499", HOSTILE));
    const rows = page.getByRole("tabpanel").getByRole(role);
    await expect(rows.nth(1)).toContainText("k0");
    await page.getByRole("tabpanel").locator(selector).press("End");
    await expect(rows.last()).toContainText("<img src=x");
    await expect(rows.last()).toBeInViewport();
    expect(await rows.count()).toBeLessThan(100);
    await expect(page.locator("img")).toHaveCount(0);
  });
}
