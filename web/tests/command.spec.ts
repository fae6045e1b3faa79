// A command that the page shows must give the result that the page shows.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

import { expect, LANES, link, LLVM, test, WAVEPASS } from "./page";

const pasted = (name: string) => readFileSync(`tests/pasted/${name}`, "utf8");

function runInShell(command: string, input: string) {
  const script = `wavepass() { '${WAVEPASS}' "$@"; }; PATH='${LLVM}':$PATH; ${command}`;
  const { stdout, stderr, status } = spawnSync("sh", ["-c", script], { input, encoding: "utf8" });
  expect(status, stderr).toBe(0);
  return stdout;
}

test.describe("with LLVM's own tools", () => {
  test.skip(!LLVM, "LLVM 22 is not installed");

  const RUNS = {
    "a retargeted module": [readFileSync("web/tests/clang-gfx1100.ll", "utf8"), "-passes=instcombine -mcpu=gfx900 -wavepass-retarget"],
    "a fenced report": [pasted("same-fenced.md"), "-passes=dce"],
    "the second dump of a log": [pasted("two-dumps.txt"), "-wavepass-dump=2"],
  };

  for (const [name, [ir, args]] of Object.entries(RUNS)) {
    test(`the footer has the input for its command, and so does the export: ${name}`, async ({ page, ui }) => {
      await page.goto(link(ir, args));
      const input = await ui.download(ui.button("Download its input"));
      const output = await ui.copy(ui.button("Copy"));
      expect(runInShell(await ui.copy(ui.button("Copy command")), input)).toBe(output);
      expect(runInShell(await ui.exported("Shell command"), "")).toBe(output);
    });
  }

  test("the command turns off a vectoriser that LLVM would use", async ({ page, ui }) => {
    const ir = readFileSync("web/examples/hip.ll", "utf8");
    await page.goto(link(ir, "-O3 -mcpu=gfx942"));
    await expect(page.getByText(/wavepass lacks .*loop-vectorize/)).toBeVisible();
    const output = await ui.copy(ui.button("Copy"));
    expect(runInShell("opt -S -O3 -mcpu=gfx942", ir)).not.toBe(output);
    expect(runInShell(await ui.copy(ui.button("Copy command")), ir)).toBe(output);
  });

  test("plain IR needs no other input", async ({ page, ui }) => {
    await page.goto(link(LANES, "-passes=instcombine -mcpu=gfx900 -wavepass-retarget"));
    const output = await ui.copy(ui.button("Copy"));
    expect(runInShell(await ui.copy(ui.button("Copy command")), LANES)).toBe(output);
    await expect(ui.button("Download its input")).toHaveCount(0);
  });
});

for (const example of ["keep-load-metadata", "read-image3d"]) {
  test(`a result that LLVM cannot give has our own command: ${example}`, async ({ page, ui }) => {
    await page.goto(`./#example=${example}&view=output`);
    await expect(page.locator("footer .command")).toContainText(/^Unlike LLVM\s*wavepass opt /);
    const output = await ui.copy(ui.button("Copy"));
    expect(runInShell(await ui.copy(ui.button("Copy command")), await ui.savedInput())).toBe(output);
  });
}

test("so does a split that ignores !callees", async ({ page }) => {
  await page.goto("./#example=ignore-callees");
  await expect(page.getByTestId("split-command")).toHaveText(/^wavepass split -wavepass-ignore-callees /);
});

test("the dump that is chosen is the one that is split", async ({ page, ui }) => {
  await page.goto(link(pasted("two-dumps.txt"), "-wavepass-dump=2", "partitions"));
  expect(await ui.download(ui.button("Download x0"))).toContain("store i32 32");
});
