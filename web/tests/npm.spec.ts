import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

import { filesOf } from "../host";
import { commandLine, expect, LANES, test } from "./page";

const ARGS = ["-passes=instcombine", "-mcpu=gfx900"];
let folder: string;

const inFolder = (program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd: folder, encoding: "utf8", shell: process.platform === "win32" });

/** The value of `expression`, in a program that has loaded the installed package as `engine`. */
function evaluate(expression: string, ...flags: string[]) {
  const program = `import { load } from "wavepass";
    const engine = await load(), ir = ${JSON.stringify(LANES)}, args = ${JSON.stringify(["-S", ...ARGS])};
    console.log(JSON.stringify(${expression}));`;
  writeFileSync(join(folder, "main.mjs"), program);
  return JSON.parse(inFolder("node", ...flags, "main.mjs"));
}

test.beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "wavepass-npm-"));
  writeFileSync(join(folder, "package.json"), "{}");
  const tarball = inFolder("npm", "pack", "--silent", resolve("target/npm")).trim();
  inFolder("npm", "install", "--offline", "--no-audit", "--no-fund", `./${tarball}`);
});

test.afterAll(() => rmSync(folder, { recursive: true }));

test("the installed package gives the command line's output, diagnostics and remarks", () => {
  const [plain, remarked, broken, split, version] = evaluate(`[
    engine.run({ ir, args }),
    engine.run({ ir: Buffer.from(ir), args: "-passes='kernel-info' -pass-remarks kernel\\\\-\\"info\\"", fileName: "é.ll" }),
    engine.run({ ir: "define i32 @f() {\\n  ret i32 %x\\n}" }),
    engine.run({ ir, tool: "split", args: ["-mtriple=amdgcn-amd-amdhsa", "-j2"] }),
    engine.version,
  ]`);
  expect(plain).toMatchObject({ succeeded: true, output: commandLine(LANES, ...ARGS), diagnostics: [{ topic: "subset" }] });
  expect(remarked.output).toContain("; ModuleID = 'é.ll'");
  expect(remarked.remarks).toContainEqual(expect.objectContaining({ function: "lanes", name: "Allocas", figure: 0 }));
  expect(broken).toMatchObject({ succeeded: false, diagnostics: [{ severity: "error", span: { start: { line: 2 } } }] });
  expect(split.files).toEqual([{ name: "x0", text: expect.stringContaining("@lanes") }]);
  expect(version).toBe(JSON.parse(readFileSync("target/npm/package.json", "utf8")).version);
});

test("it has the other commands too, and reads bitcode", () => {
  const bitcode = [...readFileSync("tests/bitcode/old.bc")];
  const halve = (inst: string) => JSON.stringify(`define i8 @f(i8 %x) { %r = ${inst}  ret i8 %r }`);
  const [old, checked, lit, reduced, ran, compared, link, refused] = evaluate(`[
    engine.run({ ir: new Uint8Array([${bitcode}]) }),
    engine.run({ tool: "filecheck", ir: "CHECK: one\\nCHECK: two", args: ["checks"], files: { "-": "one" } }),
    engine.run({ tool: "lit", ir: "; RUN: opt -S %s | FileCheck %s\\n; CHECK: @lanes\\n" + ir }),
    engine.run({ tool: "reduce", ir: ir + "@needle = global i8 1", args: ["--output-matches=needle"] }),
    engine.run({ tool: "run", ir: ${halve("sdiv i8 %x, 2")}, args: ["--arg=-7"] }),
    engine.run({ tool: "check", ir: ${halve("sdiv i8 %x, 2")}, args: ["a.ll", "b.ll"], files: { "b.ll": ${halve("ashr i8 %x, 1")} } }),
    await engine.link({ ir, args, base: "https://localhost/", view: "diff" }),
    await engine.link({ ir, base: "javascript:" }).catch(String),
  ]`);
  expect(old.output).toBe(readFileSync("tests/bitcode/old.expected", "utf8"));
  expect(checked).toMatchObject({ succeeded: false, checks: [{ status: "passed" }, { status: "failed" }] });
  expect(lit).toMatchObject({ succeeded: true, runs: [{ status: "passed" }] });
  expect(reduced.output).toBe('target triple = "amdgcn-amd-amdhsa"\n\n@needle = external global i8\n');
  expect(ran.output).toBe("ret = -3\n");
  expect(compared.verdicts).toMatchObject([{ function: "@f", agreement: "differs" }]);
  expect(link).toMatch(/^https:\/\/localhost\/#./);
  expect(refused).toContain("https://");
});

test("a link from the package opens on the page", async ({ page, ui, dist }) => {
  await page.goto(evaluate(`await engine.link({ ir, args, base: "${dist.url}" })`));
  await expect.poll(() => ui.output.textContent()).toBe(commandLine(LANES, ...ARGS));
});

test("it outlives a trap, and throws only for a request of the wrong type", () => {
  // With its memory limited to 16 MB, the engine traps on this input.
  const [trapped, after, thrown] = evaluate(
    `[
      engine.run({ ir: " ".repeat(20 << 20) }),
      engine.run({ ir, args }),
      await (async () => engine.run({ args }))().catch(String),
    ]`,
    "--wasm-max-mem-pages=256",
  );
  expect(trapped).toMatchObject({ succeeded: false, diagnostics: [{ message: expect.stringContaining("the engine stopped") }] });
  expect(after.output).toContain("store i32 64");
  expect(thrown).toMatch(/^TypeError: ir must/);
});

test("its types serve a project that has neither Node's nor the DOM's", () => {
  const program = `import { load, type Report } from "wavepass";
    const report: Report = (await load()).run({ ir: "", args: ["-S"] });
    export const text: string = report.output + report.diagnostics[0].message + report.remarks[0].pass;
    // @ts-expect-error: the input is missing.
    (await load()).run({});`;
  writeFileSync(join(folder, "typed.mts"), program);
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--lib", "es2022"];
  expect(inFolder(resolve("node_modules/.bin/tsc"), ...flags, "typed.mts")).toBe("");
});

test("it carries the licences of the code that it bundles, and so does the site", () => {
  const licences = (folder: string) => readFileSync(join(folder, "THIRD-PARTY-LICENSES.txt"), "utf8");
  const [ours, site] = [licences(join(folder, "node_modules/wavepass")), licences("dist")];
  for (const text of [ours, site]) expect(text).toMatch(/^nom \d[^=]*Copyright .*Geoffroy Couprie/m);
  expect(ours).not.toMatch(/^yew /m);
  for (const name of ["yew", "@codemirror/view", "Expat", "Graphviz"]) expect(site).toContain(`\n${name} `);
  expect(site).toContain("Eclipse Public License - v 2.0");
});

test("it runs in a browser", async ({ page, serve }) => {
  const site = await serve({ ...filesOf(join(folder, "node_modules/wavepass")), "index.html": "<!doctype html>" });
  await page.goto(site.url);
  const report = await page.evaluate(`import("${site.url}browser.js")
    .then(({ load }) => load())
    .then((engine) => engine.run(${JSON.stringify({ ir: LANES, args: ARGS })}))`);
  expect(report).toMatchObject({ output: commandLine(LANES, ...ARGS) });
});
