import { readFileSync } from "node:fs";

import { expect, HOSTILE, link, test } from "./page";

test("the CFG marks loops and divergence, and says why a value diverges", async ({ page, ui }) => {
  await page.goto("./#example=divergence");
  const nodes = page.getByTestId("graph").locator(".node");
  await expect(nodes).toHaveText([/entry:/, /loop:[^]*loop header[^]*\* br i1 %more/, /\* %total/]);
  await nodes.last().click();
  const lines = page.getByRole("listbox", { name: "Lines of the function" });
  await expect(lines.getByRole("option", { selected: true })).toHaveText("done:");
  await lines.press("ArrowDown");
  const chain = page.getByRole("list", { name: "Why it diverges" });
  await expect(chain.getByRole("listitem")).toHaveText([/^%total uses %next after a loop/, /^br/, /^%more/, /^%lane/]);
  await ui.expectAccessible();
  await chain.getByRole("button", { name: "%lane" }).click();
  await expect(nodes.first()).toHaveClass(/selected/);
  await page.getByRole("button", { name: /^input line/ }).click();
  await expect(page.locator(".cm-activeLine")).toContainText("%lane = call");

  const width = async () => Number(await page.locator(".canvas svg").getAttribute("width"));
  await ui.settled();
  const before = await width();
  await ui.button("Zoom in").press("Enter");
  expect(await width()).toBeGreaterThan(before);
});

test("the CFG gives trip counts, and says why a loop was not unrolled", async ({ page, ui }) => {
  await page.goto("./#example=unroll");
  const [graph, why] = [page.getByTestId("graph"), page.getByTestId("why")];
  await expect(graph).toContainText(/reduce:\s*\(loop header, depth 1, trips counted at run time\)/);
  await page.getByRole("option", { name: "reduce:" }).click();
  await expect(why.getByRole("list", { name: "How many trips this loop makes" })).toContainText("leaves on trip %n");
  const reasons = why.getByRole("list", { name: "Why this loop was not unrolled" });
  await expect(reasons).toContainText("is convergent, so there can be no remainder loop");
  await ui.expectAccessible();
  await reasons.getByRole("button", { name: /barrier/ }).click();
  await expect(page.locator(".cm-activeLine")).toContainText("s.barrier");
  await page.getByRole("radio", { name: "Before" }).check();
  await expect(graph).toContainText(/clear:\s*\(loop header, depth 1, 4 trips\)/);
});

test("the CFG says why an atomic became a loop", async ({ page }) => {
  await page.goto("./#example=atomic-loop");
  await page.getByRole("option", { name: /cmpxchg ptr addrspace\(1\) %total/ }).click();
  const reasons = page.getByTestId("why").getByRole("list", { name: "Why this atomic became a loop" });
  await expect(reasons).toContainText("it lacks !amdgpu.no.fine.grained.memory");
});

test("the CFG says why a pointer is flat", async ({ page }) => {
  await page.goto("./#example=address-spaces");
  await page.getByRole("option", { name: /%either = select/ }).click();
  await expect(page.getByTestId("why")).toContainText(/may be .*addrspace\(3\).*addrspace\(1\)/);
});

test("the CFG shows what a step added and removed", async ({ page, ui }) => {
  const graph = page.getByTestId("graph");
  await page.goto("./#example=structurize");
  await expect(graph).toContainText(/Flow:\s*\(added\)/);
  await page.getByRole("option", { name: /phi i1/ }).click();
  await expect(page.getByTestId("why")).toContainText("Made by structurizecfg");

  await page.goto("./#example=wave-size&view=cfg");
  await expect(graph.locator(".node")).toHaveCount(1);
  await page.getByRole("radio", { name: "Before" }).check();
  await expect(graph).toContainText(/wave64:\s*\(removed\)/);
  await page.getByRole("option", { name: /%size = call/ }).click();
  await expect(page.getByTestId("why")).toContainText("Removed by instcombine");
  await ui.picker("Step").selectOption({ label: "2. simplifycfg" });
  await expect(graph).toContainText("br i1 true");
});

test("a large CFG shows the neighbourhood of the selection", async ({ page }) => {
  const blocks = Array.from({ length: 300 }, (_, index) => `b${index}: br label %b${index + 1}`);
  await page.goto(link(`define void @f() {\n${blocks.join("\n")}\nb300: ret void\n}`, "", "cfg"));
  await expect(page.locator(".canvas .node")).toHaveCount(60);
  await page.getByRole("listbox", { name: "Lines of the function" }).press("End");
  await expect(page.locator(".canvas .selected")).toContainText("b300:");
});

test("the call graph tells its kinds of edge apart, and shows what went", async ({ page, ui }) => {
  await page.goto("./#example=callees");
  const graph = page.getByTestId("graph");
  await expect(graph.locator(".edge", { hasText: "!callees" })).toHaveCount(2);
  await ui.expectAccessible();
  await graph.locator(".node", { hasText: "@invert" }).click();
  await page.getByRole("list", { name: "Called by" }).getByRole("button").press("Enter");
  await expect(ui.picker("Function")).toHaveValue("@publish");
  await ui.paste(readFileSync("web/examples/callees.ll", "utf8").replaceAll(", !callees !0", ""));
  await expect(graph).toContainText("unknown target");

  const dead = "declare i32 @pure() nounwind willreturn memory(none)\ndefine void @f() { call i32 @pure()\n ret void }";
  await page.goto(link(dead, "-passes=dce", "call-graph"));
  await expect(graph.locator(".edge")).toHaveText([/inlined or removed/]);

  await page.goto("./#example=read-image3d&view=call-graph");
  await expect(page.getByRole("list", { name: "Calls" })).toContainText("@density (inlined or removed)");
});

for (const view of ["cfg", "call-graph"]) {
  test(`names stay text in the ${view} and its exports`, async ({ page, ui }) => {
    const name = HOSTILE.slice(1);
    await page.goto(link(`define void @${name}() {\n${name}: ret void\n}`, "", view));
    await expect(page.locator(".canvas .node")).toContainText(name);
    await expect(page.locator("img")).toHaveCount(0);
    for (const button of ["Download SVG", "Download DOT"]) {
      const exported = await ui.download(ui.button(button));
      expect(exported).toContain("&lt;img src=x");
      expect(exported).not.toContain("<img");
    }
  });
}

test("the edges of a switch have their cases", async ({ page }) => {
  await page.goto("./#example=opencl");
  const labels = async () => (await page.locator(".canvas .edge text").allTextContents()).map((text) => text.trim()).sort();
  await expect.poll(labels).toEqual(["0", "1, 2", "F", "T", "default"]);
});

test("Explain on an access says why its pointer is flat", async ({ page }) => {
  await page.goto("./#example=cuda");
  await page.locator(".cm-line", { hasText: "  %mirrored = load" }).last().click();
  const chain = page.getByRole("list", { name: "Why its pointer is flat" }).getByRole("listitem");
  await expect(chain).toHaveText([/goes through %arrayidx/, /derived from %cond/, /may be .*addrspace\(3\).*addrspace\(1\)/]);
});

test("C++ and OpenCL names are demangled in graphs, tables and menus", async ({ page, ui }) => {
  await page.goto("./#example=opencl&view=call-graph");
  await expect(page.getByTestId("graph")).toContainText("get_global_id(unsigned int)");
  await ui.picker("Function").fill("sqrt(fl");
  await expect(page.getByRole("option", { selected: true })).toHaveText("@_Z4sqrtf sqrt(float)");
  for (const view of ["kernels", "partitions"]) {
    await page.goto(`./#example=hip&view=${view}`);
    await expect(page.getByRole("rowheader").first()).toContainText("scale(float*, float const*, int)");
  }
});
