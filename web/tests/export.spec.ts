import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { env } from "node:process";
import { inflateSync } from "node:zlib";

import { commandLine, expect, LANES, link, LLVM, manyKernels, test } from "./page";

/** All that lit, FileCheck, Markdown or a shell could take for their own. */
const NAMES = ["[[a]]", "{{b}}", "it's \\22c\\22", "`id` $(id) $HOME", "```", "RUN: false", "CHECK: no", "END.", "%s %%"];
const HOSTILE_IR = `${NAMES.map((name) => `define i32 @"${name}"(i32 %"{{x") {
"[[entry":
  %dead = add i32 %"{{x", 1
  br label %next
next:
  ret i32 %"{{x"
}`).join("\n")}
@lines = constant [23 x i8] c"
EOF
\`\`\`\`
; XFAIL: *  \n"`;
const HOSTILE_ARGUMENT = "-pass-remarks=`id`|it's|\"a\"|%s|$HOME";
const HOSTILE_ARGS = `-passes=dce '${HOSTILE_ARGUMENT.replace("'", "'\\''")}' -o out.ll in.ll`;
/** LLVM lists them in an order of its own. */
const MANY_ARGUMENTS = `define void @f(${Array(12).fill("i32").join()}) { ret void }`;
const fenced = (ir: string) => `It fails on this:\n\n\`\`\`llvm\n${ir}\`\`\`\n\nThanks!`;

test.describe("with LLVM's own tools", () => {
  test.skip(!LLVM, "LLVM 22 is not installed");

  function runWithLlvm(program: string, files: Record<string, string>, ...args: string[]) {
    const cwd = test.info().outputPath();
    mkdirSync(cwd, { recursive: true });
    for (const [name, text] of Object.entries(files)) writeFileSync(`${cwd}/${name}`, text);
    return spawnSync(program, args, { cwd, encoding: "utf8", env: { ...env, PATH: `${LLVM}:${env.PATH}` } });
  }

  function lit(text: string) {
    const config = `import lit.formats\nconfig.name = "exports"\nconfig.suffixes = [".ll"]\nconfig.test_format = lit.formats.ShTest()\n`;
    return runWithLlvm(`${LLVM}/lit`, { "lit.cfg": config, "test.ll": text }, "-v", "test.ll").stdout;
  }

  const TESTS = {
    "hostile names and arguments": [link(HOSTILE_IR, HOSTILE_ARGS), "{LITERAL}: define"],
    "a fenced report": [link(fenced(LANES), "-instcombine -mcpu=gfx900"), "store i32 64"],
    "an input that is a test": [link(`; RUN: false\n; CHECK: never\n${LANES}`, "-mattr=+xnack"), "+xnack"],
    "a function without its module": [link("define void @f() {\n  call void @g()\n  ret void\n}"), "declare void @g"],
    "a printed analysis": [link(MANY_ARGUMENTS, "-passes='print<uniformity>' -mtriple=amdgcn"), "DIVERGENT: i32 %3"],
    remarks: [link(LANES, "-passes=kernel-info -pass-remarks=. -disable-output"), "Allocas = 0"],
  };

  for (const [name, [address, checked]] of Object.entries(TESTS)) {
    test(`the lit test passes, and can fail: ${name}`, async ({ page, ui }) => {
      await page.goto(address);
      const text = await ui.exported("Lit test");
      expect(lit(text)).toContain("PASS: exports");
      const at = text.lastIndexOf(checked) + checked.length;
      expect(text).toContain(checked);
      expect(lit(`${text.slice(0, at)}!${text.slice(at)}`)).toContain("FAIL: exports");
    });
  }

  test("the shell command survives quotes and backticks", async ({ page, ui }) => {
    await page.goto(link(HOSTILE_IR, HOSTILE_ARGS));
    const script = await ui.exported("Shell command");
    const { stdout, stderr } = runWithLlvm("sh", { "run.sh": script }, "run.sh");
    expect({ stdout, stderr }).toEqual({ stdout: commandLine(HOSTILE_IR, "-passes=dce"), stderr: "" });
    const echoed = runWithLlvm("sh", { "run.sh": `opt() { printf '%s\\n' "$@"; }\n${script}` }, "run.sh");
    expect(echoed.stdout).toBe(`-S\n-passes=dce\n${HOSTILE_ARGUMENT}\n`);
  });
});

test("the bug report keeps hostile text in its blocks, and its link opens the work", async ({ page, ui }) => {
  await page.goto(link(HOSTILE_IR, HOSTILE_ARGS));
  const report = await ui.exported("Bug report");
  // As in CommonMark, a block ends at the first fence that is as long as its opening one.
  const blocks = Array.from(report.matchAll(/^(`{3,})\w+\n(.*?)^ {0,3}\1`* *$/gms), (match) => match[2]);
  const output = commandLine(HOSTILE_IR, "-passes=dce").replaceAll("<stdin>", "in.ll");
  expect(blocks).toEqual([expect.stringMatching(/^opt -S -passes=dce -pass-remarks='`id`/), `${HOSTILE_IR}\n`, output]);
  expect(report).toMatch(/^Made with wavepass \d.* LLVM 22/);
  await page.goto("about:blank");
  await page.goto(/\(<(.*)>\)\n$/.exec(report)[1]);
  await expect(ui.args).toHaveValue(HOSTILE_ARGS);
});

test("a bug report that is pasted back gives its run again", async ({ page, ui }) => {
  await page.goto(link(LANES, "-passes=instcombine -mcpu=gfx900"));
  const report = await ui.exported("Bug report");
  await page.goto(link(""));
  await expect(ui.args).toHaveValue("");
  await ui.paste(report);
  await expect(ui.args).toHaveValue(/-passes=instcombine.*gfx900/);
  await expect(ui.output).toContainText("store i32 64");
});

test("each export says that a subset and a switch of ours shaped it", async ({ page, ui }) => {
  await page.goto(link(LANES, "-passes=instcombine -mcpu=gfx900 -wavepass-retarget"));
  for (const name of ["Output", "Lit test", "Bug report", "Shell command"]) {
    const text = await ui.exported(name);
    expect(text).toContain("instcombine is a subset");
    expect(text).toContain("-wavepass-retarget is wavepass's own");
  }
  await ui.button("Export").click();
  await expect(page.getByRole("dialog")).toContainText("instcombine is a subset");
  const copied = await ui.copy(page.getByRole("group", { name: "Output" }).getByRole("button", { name: "Copy" }));
  expect(copied).toContain("store i32 64");
  await ui.expectAccessible();
});

test("a run that fails can be reported, with its error at the right line", async ({ page, ui }) => {
  await page.goto(link(fenced(LANES.replace("%w,", "%missing,"))));
  expect(await ui.exported("Bug report")).toMatch(/input.ll:5:\d+: error: .*%missing/);
});

test("the link to Compiler Explorer says what it sends, and holds just that", async ({ page, ui }) => {
  // A pass that wavepass lacks is a good reason to go there.
  await page.goto(link(`; é "\\\n${LANES}`, "-passes='print<loops>'"));
  await ui.button("Export").click();
  await expect(page.getByText("sends your IR to godbolt.org")).toBeVisible();
  const address = await page.getByRole("link", { name: "Open in Compiler Explorer" }).getAttribute("href");
  const [place, state] = address.split(/(?<=clientstate\/)/);
  expect(place).toBe("https://godbolt.org/clientstate/");
  const compilers = [{ id: "opt2210", options: "-S -passes='print<loops>'" }];
  expect(JSON.parse(String(inflateSync(Buffer.from(state, "base64"))))).toEqual({
    sessions: [{ id: 1, language: "llvm", source: `; é "\\\n${LANES}`, compilers }],
  });

  await page.keyboard.press("Escape");
  await expect(page.locator("dialog")).toHaveCount(0);
  await ui.openFile(manyKernels(4000));
  await expect(ui.editor).toContainText("@k0");
  await ui.button("Export").click();
  await expect(page.getByText("too large for a link to it")).toBeVisible();
});

test("arguments that cannot be read leave only the session file", async ({ page, ui }) => {
  await page.goto(link(LANES, "-passes='dce"));
  await ui.button("Export").click();
  await expect(page.getByRole("dialog")).toContainText("need arguments that wavepass can read");
  await expect(page.getByRole("dialog").getByRole("group")).toHaveCount(1);
});

test("without a clipboard, Copy link shows the link", async ({ page, ui }) => {
  await page.addInitScript(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
  await page.goto(link(LANES));
  await ui.button("Copy link").click();
  await expect(page.getByRole("dialog").getByRole("textbox", { name: "Link" })).toHaveValue(/#v1\//);
});

test("a bug report that GitHub would refuse offers to reduce the input or to attach it", async ({ page, ui }) => {
  const ir = manyKernels(400);
  await page.goto(link(ir, "-passes=dce"));
  expect(await ui.exported("Short report")).toMatch(/^Made with[^]{1,400}attached, as `input.ll.txt`/);
  expect(await ui.exported("Attachment")).toBe(ir);
  await ui.button("Export").click();
  await expect(page.getByRole("dialog")).toContainText("GitHub takes 65536");
  await ui.button("Reduce the input").click();
  await expect(page.getByLabel("Regular expression")).toBeVisible();
  await expect(page.getByRole("dialog")).toHaveCount(0);
});
