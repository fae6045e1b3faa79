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
  await ui.button("Copy").click();
  expect(await ui.clipboard()).toBe(commandLine(IR, "-passes=dce"));
  await ui.tab("Diff").click();
  await expect(page.getByTestId("diff")).toContainText("store i32 %sum");
  await expect(page.getByTestId("diff")).not.toContainText(/nontemporal|@first\(/);
});
