import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { commandLine, expect, LANES, link, manyKernels, test } from "./page";

const pasted = (name: string) => readFileSync(`tests/pasted/${name}`);

test("pasted IR gives the command line's output, whole", async ({ page, ui }) => {
  const ir = manyKernels(200);
  await page.goto(link("", "-mcpu=gfx900"));
  await ui.paste(ir);
  await expect.poll(() => ui.output.textContent()).toBe(commandLine(ir, "-mcpu=gfx900"));
  expect(await ui.copy(ui.button("Copy"))).toBe(commandLine(ir, "-mcpu=gfx900"));
});

test("an error is marked in place, and the last output stays, stale", async ({ page, ui }) => {
  await page.goto(link(LANES));
  await expect(ui.output).toContainText("@lanes");
  await ui.paste(LANES.replace("ret void", '%"🌊" = oops void'));
  await expect(page.locator(".cm-lintRange-error")).toHaveText(/^oops/);
  await expect(page.getByText("Stale")).toBeVisible();
  await expect(ui.output).toContainText("ret void");
  await page.getByRole("button", { name: "line 6" }).click();
  await expect(page.locator(".cm-activeLine")).toContainText("oops");
  await ui.editor.press("ControlOrMeta+z");
  await expect(page.getByText("Stale")).toBeHidden();
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(0);
});

test("the input can be searched", async ({ page, ui }) => {
  await page.goto(link(LANES));
  await ui.editor.press("ControlOrMeta+f");
  await page.keyboard.type("%out");
  await expect(page.locator(".cm-searchMatch")).toHaveCount(2);
});

test("a dropped file replaces the input", async ({ page, ui }) => {
  await page.goto("./");
  const dataTransfer = await page.evaluateHandle((ir) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([ir], "lanes.ll"));
    return transfer;
  }, LANES);
  await ui.editor.dispatchEvent("drop", { dataTransfer });
  await expect(ui.editor).toContainText("@lanes");
  await expect(ui.editor).not.toContainText("@vote");
});

test("a file over the limit is refused by name", async ({ page, ui }) => {
  await page.goto(link(LANES));
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(65 << 20)], "huge.ll"));
    return transfer;
  });
  await ui.editor.dispatchEvent("drop", { dataTransfer });
  await expect(page.getByRole("alert")).toContainText("huge.ll is over the page's limit of 64 MB");
  await expect(ui.editor).toContainText("@lanes");
});

test("each wrapped sample gives the clean module", async ({ page, ui }) => {
  for (const name of readdirSync("tests/pasted").filter((name) => name.startsWith("same-"))) {
    await page.goto(link(`@"${name}" = global i8 0`));
    await expect(ui.output).toContainText(name);
    await ui.openFile(pasted(name));
    // Some hold a command, which then sets the arguments.
    await expect(ui.output).toContainText("@lanes");
    await ui.settled();
    await ui.args.fill("");
    await expect.poll(() => ui.output.textContent(), name).toBe(commandLine(LANES));
  }
});

test("dumps are steps, fragments are read, and source code is named", async ({ page, ui }) => {
  await page.goto(link(pasted("two-dumps.txt").toString()));
  await expect(ui.output).toContainText("store i32 %w");
  await ui.picker("Dump").selectOption("2. After InstCombinePass on lanes");
  await expect(ui.output).toContainText("store i32 32");

  await page.goto(link(pasted("incomplete.ll").toString()));
  await expect(ui.output).toContainText("declare float @helper");
  await expect(page.getByText("read as with -allow-incomplete-ir")).toBeVisible();
  await expect(ui.command).toContainText("-allow-incomplete-ir");

  await ui.openFile(pasted("not-ir.cl"));
  await expect(page.getByText(/OpenCL source code.*clang -S -emit-llvm/)).toBeVisible();
  await ui.openFile(Buffer.from([0x42, 0x43, 0xc0, 0xde, 0x35, 0x14, 0, 0]));
  await expect(page.getByRole("alert")).toContainText("this bitcode cannot be read");
  await ui.openFile(gzipSync(LANES), "lanes.ll.gz");
  await expect(page.getByRole("alert")).toContainText(/lanes.ll.gz: .*compressed/);
});
