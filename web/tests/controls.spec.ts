import { readFileSync } from "node:fs";

import { expect, LANES, link, test } from "./page";

/** One round of instcombine leaves work for a second. */
const UNSETTLED = `define i32 @f(i1 %c, ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 0, %entry ], [ %y, %loop ]
  %a = and i32 %x, 1
  store volatile i32 %a, ptr %p
  %t = sub i32 %n, %n
  %s = add i32 %t, 2
  %m = mul i32 %n, %s
  %y = add i32 %m, %t
  br i1 %c, label %loop, label %out
out:
  ret i32 0
}`;

test("opens on a kernel that folds with the wave size", async ({ page, ui }) => {
  await page.goto("./");
  await expect(ui.output).toContainText("store i32 32");
  await expect(ui.output).not.toContainText("br i1");
  await ui.waveSize("64").check();
  await expect(ui.output).toContainText("store i32 64");
  await expect(ui.args).toHaveValue(/ -mattr=\+wavefrontsize64,-wavefrontsize32$/);
  await ui.waveSize("Default").check();
  await expect(ui.command).toHaveText("opt -S -passes=instcombine,simplifycfg -mcpu=gfx1100");
  expect(await ui.copy(ui.button("Copy command"))).toBe("opt -S -passes=instcombine,simplifycfg -mcpu=gfx1100");
});

test("the controls beat clang's stamps", async ({ page, ui }) => {
  await page.goto("./#example=retarget");
  await expect(ui.output).toContainText("store i32 32");
  await ui.waveSize("64").check();
  await expect(ui.output).toContainText("store i32 64");
  await ui.waveSize("Default").check();
  await expect(ui.output).toContainText("store i32 32");
  await ui.button("Retarget").click();
  await expect(ui.output).toContainText("store i32 64");
  await expect(ui.args).toHaveValue(/-wavepass-retarget/);
  await expect(ui.button("Retarget")).toBeHidden();
});

test("the controls follow the line of arguments", async ({ page, ui }) => {
  await page.goto(link(LANES));
  await ui.args.fill("opt -p verify -mtriple amdgcn-- --mcpu=gfx90a -mattr=+xnack,+wavefrontsize32");
  await expect(ui.picker("Processor")).toHaveValue("gfx90a");
  await expect(ui.picker("Triple")).toHaveValue("amdgcn--");
  await expect(ui.picker("Features")).toHaveValue("+xnack");
  await expect(ui.waveSize("32")).toBeChecked();
  await ui.button("Remove verify").click();
  await expect(ui.args).toHaveValue("-mtriple=amdgcn-- -mcpu=gfx90a -mattr=+xnack,+wavefrontsize32");
});

test("processors and passes can be searched and picked", async ({ page, ui }) => {
  await page.goto(link(LANES));
  await ui.settled();
  await ui.picker("Processor").fill("gfx90");
  await expect(page.getByRole("listbox").getByRole("group").first()).toHaveAccessibleName(/GFX9/);
  await expect(page.getByRole("option", { name: /^gfx1100/ })).toHaveCount(0);
  await page.getByRole("option", { name: /^gfx906/ }).click();
  await ui.picker("Add a pass").fill("instcomb");
  await expect(page.getByRole("listbox").getByRole("option", { selected: true })).toHaveText(/^instcombine/);
  await ui.picker("Add a pass").press("Enter");
  await expect(ui.args).toHaveValue("-passes=instcombine -mcpu=gfx906");
  await expect(ui.output).toContainText("store i32 64");
  await expect(page.getByText(/subset of LLVM's pass/)).toBeVisible();
});

test("bad arguments are explained, and the controls leave them alone", async ({ page, ui }) => {
  await page.goto(link(LANES, "-passes=verfy"));
  await expect(page.getByText(/did you mean .?verify/)).toBeVisible();
  await ui.args.fill("-passes='verify");
  await expect(page.getByText("a quotation mark is not closed")).toBeVisible();
  await expect(ui.picker("Processor")).toBeDisabled();
  await ui.args.fill("-passes='verify'");
  await expect(ui.output).toContainText("@lanes");
  await expect(ui.picker("Processor")).toBeEnabled();
});

test("a subset pass shows the shares that the docs give, the lowest first, with their inputs", async ({ page, ui }) => {
  const rows = readFileSync("docs/conformance.md", "utf8").matchAll(/^\| `instcombine` \| (.*?) \|[^|]*\| (\S+) /gm);
  const shares = Array.from(rows, ([, inputs, share]) => `${share} on ${inputs}`).sort((a, b) => parseFloat(a) - parseFloat(b));
  expect(shares.join()).toContain("LLVM 21's tests");
  await page.goto(link("", "-passes=instcombine<no-verify-fixpoint>,dce"));
  await expect(page.locator(".chip")).toHaveText([`instcombine<no-verify-fixpoint>subset, ${shares[0].split(" ")[0]}×`, "dce×"]);
  await ui.picker("Add a pass").fill("instcombine");
  await expect(page.getByRole("option", { name: /^instcombine/ })).toContainText(`(subset, ${shares.join(", ")})`);
});

test("a pass is moved, switched off and given parameters, by keyboard and by mouse", async ({ page, ui }) => {
  await page.goto(link(LANES, "-passes=sroa,instcombine,dce"));
  await page.getByRole("button", { name: /^instcombine/ }).press("Enter");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Space");
  await expect(ui.args).toHaveValue("-passes=sroa,dce");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.reload();
  await expect(page.locator(".chip code")).toHaveText(["instcombine", "sroa", "dce"]);

  await page.getByRole("button", { name: "instcombine off" }).click();
  await page.getByLabel("Run it").check();
  await ui.button("Move later").dblclick();
  await expect(ui.args).toHaveValue("-passes=sroa,dce,instcombine");
  await ui.picker("Add a parameter").click();
  await page.getByRole("option", { name: "max-iterations=" }).click();
  await page.keyboard.type("3\n");
  await expect(ui.args).toHaveValue("-passes='sroa,dce,instcombine<max-iterations=3>'");
  await ui.expectAccessible();
  await ui.picker("Parameters").fill("no-verify-fixpoint");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("button", { name: /^instcombine<no-verify-fixpoint>/ })).toBeFocused();
  await page.locator(".chip").last().dragTo(page.locator(".chip").first());
  await expect(ui.args).toHaveValue("-passes='instcombine<no-verify-fixpoint>,sroa,dce'");
});

test("a module pass after two function passes makes three chips", async ({ page, ui }) => {
  await page.goto(link(LANES, "-passes=instcombine,simplifycfg"));
  await ui.picker("Add a pass").fill("always-inline");
  await page.keyboard.press("Enter");
  await expect(page.locator(".chip code")).toHaveText(["instcombine", "simplifycfg", "always-inline"]);
  await expect(ui.args).toHaveValue("-passes='function(instcombine,simplifycfg),always-inline'");
  await ui.button("Remove always-inline").click();
  await expect(ui.args).toHaveValue("-passes=instcombine,simplifycfg");
});

test("an option asks for its value, and a bad one becomes a chip to remove", async ({ page, ui }) => {
  await page.goto(link(LANES, "-mcpu=gfx900"));
  await ui.button("More").click();
  await ui.picker("Add an option").fill("wavepass-dump");
  await page.getByRole("option", { name: /^-wavepass-dump=/ }).click();
  await expect(page.getByText("Type its value")).toBeVisible();
  await expect(ui.args).toHaveValue("-mcpu=gfx900");
  await page.keyboard.type("1\n");
  await expect(ui.args).toHaveValue("-mcpu=gfx900 -wavepass-dump=1");

  await ui.picker("Add an option").fill("-nonsense");
  await page.keyboard.press("Enter");
  await expect(page.locator(".chip.refused")).toContainText("-nonsense");
  await ui.args.fill("-nonsense -mcpu gfx1100 -passes=instcombine");
  await expect(page.getByText("unknown or unsupported option '-nonsense'")).toBeVisible();
  await ui.waveSize("64").check();
  await ui.button("Remove -nonsense").click();
  await expect(ui.output).toContainText("store i32 64");
});

test("Enter takes the only match", async ({ page, ui }) => {
  await page.goto(link(LANES));
  await ui.settled();
  await ui.button("More").click();
  for (const [picker, typed] of Object.entries({ Processor: "1030", "Add a pass": "threading", "Add an option": "fy-each" })) {
    await ui.picker(picker).fill(typed);
    await page.keyboard.press("Enter");
  }
  await expect(ui.args).toHaveValue("-passes=jump-threading -mcpu=gfx1030 -verify-each");
});

test("a button turns off the check that stopped instcombine", async ({ page, ui }) => {
  await page.goto(link(UNSETTLED, "-passes='function(dce,instcombine),globaldce'"));
  await ui.button("Use <no-verify-fixpoint>").click();
  await expect(ui.args).toHaveValue("-passes='function(dce,instcombine<no-verify-fixpoint>),globaldce'");
  await expect(ui.output).toContainText("define");
});

test("the focus moves to a neighbour when its button goes", async ({ page, ui }) => {
  const pressAndStayIn = async (button: string, region: string) => {
    await ui.button(button).press("Enter");
    await expect(page.getByRole("region", { name: region, exact: true }).locator(":focus")).toHaveCount(1);
  };
  await page.goto("./#example=retarget");
  await pressAndStayIn("Retarget", "Controls");
  await expect(ui.button("Retarget")).toHaveCount(0);
  await pressAndStayIn("Remove -wavepass-retarget", "Controls");
  await page.goto("./#example=clean-up");
  await pressAndStayIn("Remove dce", "Controls");
  await expect(page.locator(".passes :focus")).toHaveCount(1);
  await ui.button("Use as input").press("Enter");
  await expect(ui.editor).not.toContainText("alloca");
  await expect(page.getByRole("region", { name: "Results" }).locator(":focus")).toHaveCount(1);
});
