import { readFileSync } from "node:fs";

import { commandLine, expect, HOSTILE, LANES, link, manyKernels, test } from "./page";

const LIT_TEST = `; RUN: llc -mcpu=gfx900 < %s | FileCheck %s
; RUN: opt -S -passes=instcombine \\
; RUN:   -mcpu=gfx1100 %s | FileCheck %s --check-prefixes=CHECK,W32
; RUN: opt -S -passes=instcombine -mcpu=gfx900 < %s | FileCheck %s --check-prefixes=CHECK,W64
; CHECK-LABEL: @lanes(
; W32-NEXT: store i32 32
; W64-NEXT: store i32 16
; W64-NEXT: ret void
${LANES}`;

test("a fenced report configures itself, and gives its result", async ({ page, ui }) => {
  await page.goto("./");
  await ui.paste(readFileSync("tests/pasted/same-fenced.md", "utf8"));
  await expect(ui.args).toHaveValue("-passes=instcombine -S -mcpu=gfx1100");
  await expect(ui.output).toHaveText(commandLine(LANES, "-passes=instcombine", "-mcpu=gfx1100"));

  // A later paste that brings no command leaves the arguments alone.
  await ui.args.fill("-passes=dce");
  await page.evaluate(() => navigator.clipboard.writeText("%more = add i32 %w, 1\n"));
  await page.locator(".cm-line", { hasText: "store i32" }).click();
  await page.keyboard.press("Home");
  await page.keyboard.press("ControlOrMeta+v");
  await expect(ui.editor).toContainText("%more");
  await ui.settled();
  await expect(ui.args).toHaveValue("-passes=dce");
});

test("RUN lines become choices, and one for another tool is skipped", async ({ page, ui }) => {
  await page.goto("./");
  await ui.openFile(LIT_TEST);
  const choices = page.getByRole("list", { name: "Commands in the input" }).getByRole("listitem");
  await expect(choices).toHaveText([/^llc .*Skipped: wavepass does not have the program 'llc'/, /gfx1100/, /gfx900/]);
  await expect(choices.getByRole("button", { pressed: true })).toContainText("gfx1100");
  await expect(ui.output).toContainText("store i32 32");
  await choices.getByRole("button", { name: /gfx900/ }).press("Enter");
  await expect(ui.output).toContainText("store i32 64");
});

test("a command opens the view that has its result", async ({ page, ui }) => {
  await page.goto("./");
  await ui.paste(`$ opt -passes='print<uniformity>' -disable-output lanes.ll\n${LANES}`);
  await expect(page.getByTestId("printouts")).toContainText("ALL VALUES UNIFORM");
  await ui.paste(`; RUN: llvm-split -o %t %s -j 3 -mtriple amdgcn-amd-amdhsa\n${manyKernels(4)}`);
  await expect(page.getByRole("meter")).toHaveCount(3);
});

test("a GPU pass on IR with no triple offers one", async ({ page, ui }) => {
  await page.goto(link("define void @f(i32 %lane) { ret void }", "-passes=print<uniformity>", "remarks"));
  await expect(page.getByTestId("printouts")).not.toContainText("DIVERGENT");
  await ui.button("Use amdgcn-amd-amdhsa").click();
  await expect(ui.args).toHaveValue(/-mtriple=amdgcn-amd-amdhsa/);
  await expect(page.getByTestId("printouts")).toContainText("DIVERGENT: i32 %lane");
  await expect(ui.button("Use amdgcn-amd-amdhsa")).toHaveCount(0);
});

test("each check is marked beside its line, with what it matched or where the search ended", async ({ page, ui }) => {
  await page.goto("./");
  await ui.paste(LIT_TEST);
  const marks = page.getByTestId("input").locator(".verdict");
  await expect(marks).toHaveText(["–", "✓", "?", "✓", "✓", "?", "–"]);
  await expect(marks.nth(4)).toHaveAttribute("title", /It matched line \d+: store i32 32/);
  await expect(ui.button("RUN lines: 1 in doubt, 1 passed, 1 skipped. Checks: 1 in doubt, 3 passed, 1 skipped")).toBeVisible();

  await marks.nth(4).click();
  const outcome = page.getByTestId("outcome");
  await expect(outcome).toContainText(/W32-NEXT passed. It matched line \d+: store i32 32/);
  await ui.picker("RUN line").selectOption({ index: 2 });
  await expect(outcome).toContainText(/W64-NEXT failed.* began at line \d+ and ended at line \d+/);
  await expect(page.getByTestId("checked")).toContainText("store i32 64");
  await ui.expectAccessible();
  await page.getByRole("listbox", { name: "Checks" }).press("ArrowDown");
  await expect(outcome).toContainText("was not tried");
  await expect(page.locator(".cm-activeLine")).toHaveText("; W64-NEXT: ret void");

  await ui.paste(LIT_TEST.replace("i32 16", "i32 64"));
  await expect(marks).toHaveText(["–", "✓", "✓", "✓", "✓", "✓", "✓"]);
});

test("checks with no RUN line follow the arguments, and names stay text", async ({ page, ui }) => {
  const ir = `; CHECK: <img src=x\n; CHECK: store i32 32\n${LANES.replace("@lanes", HOSTILE)}`;
  await page.goto(link(ir, "-passes=instcombine -mcpu=gfx1100", "checks"));
  const marks = page.getByTestId("input").locator(".verdict");
  await expect(marks).toHaveText(["✓", "✓"]);
  await expect(page.getByTestId("outcome")).toContainText(HOSTILE);
  await ui.waveSize("64").check();
  await expect(marks).toHaveText(["✓", "✗"]);
  await expect(page.locator("img")).toHaveCount(0);
});

const CHECKED = "; RUN: opt -S %s | FileCheck %s";
const SUMMARIES = [
  [`${CHECKED}\n; RUN: not opt -S %s\n; CHECK: @lanes`, "RUN lines: 1 failed, 1 passed. Checks: 1 passed", /line failed/],
  [`${CHECKED}\n; XFAIL: *\n; CHECK: @lanes`, "RUN lines: 1 failed. Checks: 1 passed", /XFAIL expects a failure/],
  [`${CHECKED}\n; XFAIL: *\n; CHECK: @absent`, "RUN lines: 1 passed. Checks: 1 failed", /line passed.*as XFAIL expects/],
  [`${CHECKED}\n; UNSUPPORTED: true\n; CHECK: @absent`, "RUN lines: 1 skipped", /was skipped/],
  ["; DEFINE: %{run} = opt -S\n; RUN: %{run} %s | FileCheck %s\n; CHECK: @lanes", "RUN lines: 1 passed. Checks: 1 passed", /passed/],
  [`${CHECKED.replace("-S", "-S -passes=instcombine")}\n; CHECK: @absent`, "RUN lines: 1 in doubt. Checks: 1 in doubt", /is in doubt/],
] as const;

test("the summary gives lit's verdict on each RUN line, whatever its checks did", async ({ page }) => {
  for (const [script, summary, reason] of SUMMARIES) {
    await page.goto(link(`${script}\n${LANES}`, "", "checks"));
    await expect(page.locator(".commands .link")).toHaveText(summary);
    await expect(page.getByText(/^This RUN line/)).toHaveText(reason);
  }
});

test("a test passes though a second block of IR follows it", async ({ page, ui }) => {
  const fenced = (ir: string) => `\`\`\`llvm\n${ir}\`\`\`\n`;
  const lit = `; RUN: opt -S -passes=instcombine -mcpu=gfx900 %s | FileCheck %s\n; CHECK: store i32 64\n${LANES}`;
  await page.goto(link(""));
  await ui.paste(`${fenced(lit)}\nIt used to give:\n\n${fenced(LANES.replace("@lanes", "@old"))}`);
  await expect(page.locator(".commands .link")).toHaveText("RUN lines: 1 passed. Checks: 1 passed");
});

const NOISE = `define i32 @noise(ptr %p) {\n  %flat = load i32, ptr %p\n  ret i32 %flat\n}\n`;
const REDUCTIONS = [
  ["the output matches", "store i32 32", "wavefrontsize", "%flat"],
  ["a remark appears", "FlatAddrspaceAccesses = [1-9]", "load i32", "wavefrontsize"],
  ["the same check fails", undefined, "store i32", "%flat"],
  ["two targets differ", "-mcpu=gfx900", "wavefrontsize", "%flat"],
] as const;

for (const [condition, value, kept, gone] of REDUCTIONS) {
  test(`Reduce shrinks the input while ${condition}`, async ({ page, ui }) => {
    await page.goto("./");
    const run = "; RUN: opt -S -passes=instcombine,kernel-info -mcpu=gfx1100 %s | FileCheck %s --check-prefix=W";
    await ui.paste(`${run}\n; W: @lanes\n; W: store i32 16\n${LANES}${NOISE}`);
    await expect(ui.args).toHaveValue(/kernel-info/);
    await ui.settled();
    await ui.button("Reduce").click();
    await ui.picker("Condition").selectOption(condition);
    const panel = page.getByRole("region", { name: "Reduce", exact: true });
    await expect(ui.button("Start")).toBeEnabled({ enabled: !value });
    if (value) await panel.getByRole("textbox").fill(value);
    await expect(panel.getByRole("textbox")).toHaveValue(value ?? "--check-prefix=W");
    await expect(ui.button("Start")).toBeEnabled();
    await panel.getByRole("textbox").press("Enter");
    await expect(panel).toContainText(/Done: \d+ → \d+ bytes/);
    if (!value) await ui.expectAccessible();
    await ui.button("Use as input").click();
    await expect(ui.editor).not.toContainText(gone);
    await expect(ui.editor).toContainText(kept);
  });
}

test("Reduce keeps the wrong return that a check failed on", async ({ page, ui }) => {
  await page.goto(link("; CHECK: ret i32 1\ndefine i32 @f(ptr %p) {\n  store i8 0, ptr %p\n  ret i32 2\n}"));
  await ui.button("Reduce").click();
  await ui.picker("Condition").selectOption("the same check fails");
  await ui.button("Start").click();
  await expect(page.getByText(/^Done/)).toBeVisible();
  await expect(page.getByTestId("reduced")).toHaveText(/^define i32 @f\(\) {\s+ret i32 2\s+}\s*$/);
});

test("Reduce takes a function without its module", async ({ page, ui }) => {
  await page.goto(link("define void @f() { call void @g() ret void }"));
  await ui.button("Reduce").click();
  await page.getByLabel("Regular expression").fill("call");
  await ui.button("Start").click();
  await expect(page.getByText(/^Done/)).toBeVisible();
  await expect(page.getByTestId("reduced")).toContainText("call void");
});

test("Reduce says when the condition does not hold, and a cancel keeps the best so far", async ({ page, ui }) => {
  await page.goto(link("", "-passes=dce"));
  // Every kernel must stay, so thousands of single edits are tried: far more than this test waits for.
  await ui.openFile(`; CHECK-COUNT-1000: store\n; CHECK: missing\n${manyKernels(1000)}`);
  await expect(ui.output).toContainText("@k0");
  await ui.button("Reduce").press("Enter");
  const panel = page.getByRole("region", { name: "Reduce", exact: true });
  await panel.getByRole("textbox").fill("no such text");
  await ui.button("Start").click();
  await expect(panel).toContainText("the condition does not hold for the input");

  await ui.picker("Condition").selectOption("the same check fails");
  await ui.button("Start").click();
  await expect(panel).toContainText(/Removing [a-z ]+: \d+ → \d+ bytes, \d+ candidates/);
  await ui.button("Cancel").click();
  await expect(panel).toContainText("Stopped, with the best so far");
  const best = await ui.download(panel.getByRole("button", { name: "Download" }));
  await expect(panel).toContainText(`→ ${best.length} bytes`);
  expect(commandLine(best).match(/store/g)).toHaveLength(1000);
});

for (const run of ["", "; RUN: opt -S %s | FileCheck %s\n", "; RUN: opt -S -passes=instcombine %s | FileCheck %s\n"]) {
  test(`a malformed check is marked on its line, after "${run.trim()}"`, async ({ page }) => {
    await page.goto(link(`${run}; CHECK: @lanes\n; CHECK: store {{(}}\n${LANES}`));
    await expect(page.locator(".cm-line:has(.cm-lintRange-error, .cm-lintPoint-error)")).toHaveText("; CHECK: store {{(}}");
    await expect(page.getByTestId("input").locator(".verdict").last()).toHaveAttribute("title", /has a '\(' without/);
  });
}

test("Reduce says that its patterns are POSIX's", async ({ page, ui }) => {
  await page.goto(link(LANES));
  await ui.button("Reduce").click();
  await page.getByLabel("Regular expression").fill(String.raw`i\d+`);
  await ui.button("Start").click();
  await expect(page.getByText(String.raw`patterns are POSIX's, which have no \d: write [0-9]`)).toBeVisible();
});
