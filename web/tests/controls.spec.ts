import { readFileSync } from "node:fs";

import { expect, LANES, link, test } from "./page";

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
  await expect(page.locator(".chip")).toHaveText([`instcombine<no-verify-fixpoint>subset, ${shares[0]}×`, "dce×"]);
  await ui.picker("Add a pass").fill("instcombine");
  await expect(page.getByRole("option", { name: /^instcombine/ })).toContainText(`(subset, ${shares.join(", ")})`);
});
