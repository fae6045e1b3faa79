import type { Page } from "@playwright/test";

import { expect, link, test } from "./page";

const IR = `target triple = "amdgcn-amd-amdhsa"
%pair = type { i32, i32 }

define i32 @"<img src=x onerror=alert(1)>"(i32 %x) {
  ret i32 %x
}

define void @kernel(ptr addrspace(3) %p, i32 %x) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  %sum = call i32 @"<img src=x onerror=alert(1)>"(i32 %x), !range !0
  store %pair zeroinitializer, ptr addrspace(3) %p
  br label %exit
exit:
  ret void
}

attributes #0 = { convergent }
!0 = !{i32 0, i32 9}`;

const token = (page: Page, line: string, text: string) =>
  page.locator(".cm-line", { hasText: line }).getByText(text, { exact: true }).last();

test.beforeEach(async ({ page, ui }) => {
  await page.goto(link(IR));
  // The first result moves the editor, and the word under the mouse with it.
  await ui.settled();
});

test("a name leads to its definition, in its own function", async ({ page }) => {
  for (const [line, name, definition] of [
    ["%lane =", "%x", "define void @kernel"],
    ["br label", "%exit", "exit:"],
    ["store", "%pair", "%pair = type"],
    ["%sum =", "!0", "!0 = !{"],
    ["define void", "#0", "attributes #0"],
    ["%sum =", '@"<img src=x onerror=alert(1)>"', "define i32"],
  ]) {
    await token(page, line, name).click({ modifiers: ["ControlOrMeta"] });
    await expect(page.locator(".cm-activeLine")).toContainText(definition);
  }
  await token(page, "br label", "%exit").click();
  await page.keyboard.press("F12");
  await expect(page.locator(".cm-activeLine")).toHaveText("exit:");
});

test("uses are listed, and reached by keyboard", async ({ page }) => {
  await token(page, "define void", "%x").click();
  await page.keyboard.press("Shift+F12");
  const uses = page.getByRole("region", { name: "Uses" });
  await expect(uses).toContainText("%x has 2 uses");
  await expect(uses.getByRole("listitem")).toHaveText([/^10 %lane/, /^11 %sum.*<img src=x/]);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(page.locator(".cm-activeLine")).toContainText("%sum =");
  await page.keyboard.press("Escape");
  await expect(uses).toBeHidden();
});

test("words are explained on hover and on F1", async ({ page }) => {
  const help = page.locator(".editor .help");
  await token(page, "store", "addrspace").hover();
  await expect(help).toContainText("Local: the LDS");
  await page.mouse.move(0, 0);
  for (const [line, word, text] of [
    ["%lane =", "@llvm.amdgcn.readfirstlane.i32", "declare i32 @llvm.amdgcn.readfirstlane.i32(i32)The value of the first"],
    ["attributes", "convergent", "Lanes talk to each other"],
    ["%sum =", "!range", "half-open ranges"],
    ["store", "store", "Writes the first operand"],
    ["define void", "#0", "attributes #0 = { convergent }"],
  ]) {
    await token(page, line, word).click();
    await page.mouse.move(0, 0);
    await page.keyboard.press("F1");
    await expect(help).toContainText(text);
    await page.keyboard.press("Escape");
  }
});
