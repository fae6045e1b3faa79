import { commandLine, expect, link, test } from "./page";

const IR = `define i32 @first(i32 %x) {
  ret i32 %x
}
define i32 @second(i32 %x, ptr addrspace(3) %p) #0 {
  %sum = add i32 %x, %x
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  store i32 %sum, ptr addrspace(3) %p, !nontemporal !0
  br label %done
done:
  ret i32 %x
}
declare i32 @llvm.amdgcn.wavefrontsize()
attributes #0 = { convergent }
!0 = !{i32 1}
`;

test("the filters change what shows, and never what is copied", async ({ page, ui }) => {
  await page.goto(link(IR, "-passes=dce"));
  await expect(ui.output).toContainText("!nontemporal");
  await ui.button("Filters").press("Enter");
  await page.getByLabel("Metadata", { exact: true }).check();
  await expect(ui.output).not.toContainText("!");
  await page.getByLabel("Attributes").check();
  await expect(ui.output).not.toContainText(/#|convergent/);
  await page.getByLabel("Declarations").check();
  await expect(ui.output).not.toContainText("declare");
  await page.getByLabel("Only this function").fill("second");
  await expect(ui.output).toHaveText(/^define i32 @second/);
  await ui.expectAccessible();
  await page.keyboard.press("Escape");
  expect(await ui.copy(ui.button("Copy"))).toBe(commandLine(IR, "-passes=dce"));
  await ui.tab("Diff").click();
  await expect(page.getByTestId("diff")).toContainText("store i32 %sum");
  await expect(page.getByTestId("diff")).not.toContainText(/nontemporal|@first\(/);
});

test("the filters fold the editor, and never change its text", async ({ page, ui }) => {
  await page.goto(link(IR));
  await ui.button("Filters").click();
  await page.getByLabel("Metadata", { exact: true }).check();
  await page.getByLabel("Only this function").fill("@second");
  await page.keyboard.press("Escape");
  await expect(ui.editor).toHaveText(/^3 lines filtered out\s*define i32 @second[^!]*3 lines filtered out$/);
  await page.locator(".cm-line", { hasText: "store i32" }).click();
  await expect(ui.editor).toContainText("!nontemporal !0");
  await ui.editor.locator(".fold").last().click();
  await expect(ui.editor).toContainText("declare i32");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+c");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(IR);
});

test("the filters apply to the graphs, the tables and the lists", async ({ page, ui }) => {
  const calls = `declare void @outer()\ndefine void @third() {\n  call void @outer(), !note !0\n  ret void\n}\n`;
  await page.goto(link(`target triple = "amdgcn-amd-amdhsa"\n${IR}${calls}`, "-passes=dce,kernel-info", "call-graph&split=-j%3D2"));
  const nodes = page.locator(".canvas .node");
  await expect(nodes).toHaveCount(4);
  await ui.button("Filters").click();
  await page.getByLabel("Only this function").fill("third");
  await expect(nodes).toHaveText([/@outer/, /@third/]);
  await page.getByLabel("Declarations").check();
  await expect(nodes).toHaveText([/@third/]);

  await ui.tab("CFG").click();
  await expect(nodes).toContainText("!note");
  await ui.button("Filters").click();
  await page.getByLabel("Metadata", { exact: true }).check();
  await expect(page.getByRole("tabpanel")).not.toContainText("!note");
  await page.keyboard.press("Escape");
  for (const view of ["Kernels", "Partitions"]) {
    await ui.tab(view).click();
    await expect(page.getByRole("rowheader")).toHaveText(["@third"]);
  }
  await ui.tab("Remarks").click();
  await expect(page.getByTestId("remarks").getByRole("heading")).toHaveText(["@third"]);
  await ui.tab("Pipeline").click();
  await page.getByLabel("Unchanged steps").check();
  await expect(page.getByRole("listbox", { name: "Steps" }).getByRole("option")).toHaveText([/@third/, /@third/]);
});
