import { readFileSync } from "node:fs";

import { commandLine, expect, frozen, LANES, link, test } from "./page";

const LOG = readFileSync("tests/pasted/clang-changes.log", "utf8");
const TWO_DUMPS = readFileSync("tests/pasted/two-dumps.txt", "utf8");

test("bitcode opens as text", async ({ page, ui }) => {
  await page.goto(link(LANES));
  await ui.openFile(readFileSync("tests/bitcode/old.bc"), "old.bc");
  await expect(ui.editor).toContainText("atomicrmw uinc_wrap");
  await expect.poll(() => ui.output.textContent()).toBe(readFileSync("tests/bitcode/old.expected", "utf8"));
});

test("every step of clang's log is a whole module", async ({ page, ui }) => {
  await page.goto(link(""));
  await ui.openFile(LOG.replaceAll("\n", "\r\n"));
  for (let step = 2; step <= 20; step++) {
    await ui.button("Next dump").click();
    await expect(ui.args).toHaveValue(`-wavepass-dump=${step}`);
    await expect.poll(() => ui.output.textContent()).toBe(commandLine(LOG, `-wavepass-dump=${step}`));
  }
  await expect(ui.button("Next dump")).toBeDisabled();
  await ui.expectAccessible();
});

test("a search chooses the dump at which a pattern appears, and the views follow", async ({ page, ui }) => {
  await page.goto(link(TWO_DUMPS, "-mtriple=amdgcn-amd-amdhsa", "partitions"));
  await ui.button("Read x0").click();
  await expect(page.getByRole("tabpanel")).toContainText("store i32 %w");
  const search = page.getByRole("searchbox", { name: "Find the dump where" });
  await search.fill("store i32 [0-9]+");
  await search.press("Enter");
  await expect(ui.picker("Dump")).toHaveValue("2");
  await expect(page.getByText("first appears at dump 2")).toBeVisible();
  await expect(page.getByRole("tabpanel")).toContainText("store i32 32");
  await ui.button("Previous dump").click();
  await expect(ui.args).toHaveValue("-mtriple=amdgcn-amd-amdhsa -wavepass-dump=1");
});

test("the chosen block outlasts a click on a command, but not its input", async ({ page, ui }) => {
  const block = (name: string) => `\`\`\`llvm\ndefine void @${name}() {\n  ret void\n}\n\`\`\`\n`;
  const report = `$ opt -passes=dce a.ll\n${block("first")}${block("second")}`;
  await page.goto(link(report, "-wavepass-dump=2"));
  await ui.button("opt -passes=dce").click();
  await expect(ui.args).toHaveValue("-passes=dce -wavepass-dump=2");
  await expect(ui.button("opt -passes=dce")).toHaveAttribute("aria-pressed", "true");
  await expect(ui.output).toContainText("@second");
  await ui.paste(TWO_DUMPS);
  await expect(ui.args).toHaveValue("-passes=dce");

  await ui.button("Next dump").click();
  await expect(ui.args).toHaveValue("-passes=dce -wavepass-dump=2");
  await ui.openFile(LANES);
  await expect(ui.args).toHaveValue("-passes=dce");
});

test("optnone is named, and a button removes it", async ({ page, ui }) => {
  const ir = `define i32 @f(i32 %x) #0 {\n  %y = add i32 %x, 0\n  ret i32 %y\n}\nattributes #0 = { noinline optnone "a"=" optnone" }\n`;
  await page.goto(link(ir, "-passes=instsimplify"));
  await expect(page.getByText("@f is marked optnone")).toBeVisible();
  await ui.button("Remove optnone").click();
  await expect(ui.output).toContainText("ret i32 %x");
  await expect(ui.editor).toContainText(`{ noinline "a"=" optnone" }`);
  await ui.editor.press("ControlOrMeta+z");
  await expect(ui.button("Remove optnone")).toBeVisible();
});

test("the line of arguments takes a command as it was copied", async ({ page, ui }) => {
  await page.goto(link(LANES));
  await page.evaluate(() => navigator.clipboard.writeText("$ ./bin/opt -S \\\n  -passes=instcombine \\\n  -mcpu=gfx900 < a.ll"));
  await ui.args.press("ControlOrMeta+v");
  await expect(ui.output).toContainText("store i32 64");
});

test("a session file and a bug report paste back", async ({ page, ui }) => {
  await page.goto(link(LANES));
  await ui.paste(frozen("session-1.ll"));
  await expect(ui.args).toHaveValue(/-mcpu=gfx900/);
  await expect(ui.tab("Pipeline")).toHaveAttribute("aria-selected", "true");
  await expect(ui.editor).not.toContainText("wavepass session");

  await page.goto(link(LANES, "-passes=instcombine -mcpu=gfx1100 -wavepass-keep-amdgpu-load-metadata"));
  await expect(ui.output).toContainText("store i32 32");
  const report = await ui.exported("Bug report");
  await page.goto(link(""));
  await ui.paste(report);
  await expect(ui.args).toHaveValue(/-wavepass-keep-amdgpu-load-metadata/);
  await expect(ui.output).toContainText("store i32 32");
});
