// The first screen, and the frame around the views.

import { expect, LANES, link, manyKernels, test } from "./page";

test("the target and the passes take one row, and the rest is one click away or shows when it is set", async ({ page, ui }) => {
  await page.setViewportSize({ width: 1366, height: 650 });
  await page.goto("./");
  await expect(page.locator(".chip")).toHaveCount(2);
  expect((await page.getByRole("region", { name: "Controls" }).boundingBox()).height).toBeLessThan(45);
  const rest = [ui.picker("Features"), ui.picker("Add an option"), page.getByRole("group", { name: "Unlike LLVM" })];
  for (const control of rest) await expect(control).toBeHidden();
  await ui.button("More").click();
  for (const control of rest) await expect(control).toBeVisible();
  await ui.expectAccessible();
  await ui.button("More").click();
  for (const [index, args] of ["-mattr=+xnack", "-verify-each", "-wavepass-keep-amdgpu-load-metadata"].entries()) {
    await ui.args.fill(args);
    for (const [other, control] of rest.entries()) await expect(control).toBeVisible({ visible: other === index });
  }
});

test("the tabs stand under their questions, with Checks and Partitions only where they apply", async ({ page, ui }) => {
  await page.goto(link(LANES));
  await expect(page.getByRole("tablist")).toHaveText(/What came out\?OutputDiffRemarksWhich pass\?PipelineCompareHow does it run\?CFG.*Kernels$/);
  await ui.paste(`; CHECK: @k0\n${manyKernels(2)}`);
  await expect(ui.tab("Checks")).toBeVisible();
  await ui.tab("Output").press("ArrowLeft");
  await expect(ui.tab("Partitions")).toBeFocused();
});

test("the page says what it is, and links to a manual whose own links all lead somewhere", async ({ page, dist }) => {
  await page.goto("./");
  await expect(page.getByRole("banner")).toContainText("A re-implementation of opt for GPU code, checked against LLVM 22");
  for (const [name, heading] of [["checked against LLVM 22", "Conformance"], ["Manual", "The page"]]) {
    const [manual] = await Promise.all([page.waitForEvent("popup"), page.getByRole("link", { name }).click()]);
    await expect(manual.getByRole("heading", { level: 1 })).toContainText(heading);
  }
  const pages = Object.keys(dist.files).filter((name) => /^manual\/.*\.html$/.test(name));
  const targets = pages.flatMap((name) => Array.from(String(dist.files[name]).matchAll(/(?:href|src)="([^":]*)"/g), ([, to]) => new URL(to, dist.url + name)));
  const isBroken = ({ href, hash }: URL) => {
    const file = dist.files[href.slice(dist.url.length).replace(hash, "") || "index.html"];
    return !file || (hash && !String(file).includes(`id="${hash.slice(1)}"`));
  };
  expect(targets.length).toBeGreaterThan(100);
  expect(targets.filter(isBroken).map(String)).toEqual([]);
});

test("the output opens on the code, and marks what changed", async ({ page, ui }) => {
  await page.goto(link(LANES, "-passes=instcombine -mcpu=gfx900"));
  await expect(ui.output.locator(".changed")).toHaveText(["  store i32 64, ptr addrspace(1) %out, align 4"]);
  await expect(ui.output.getByText("@lanes")).toBeInViewport();
  await expect(ui.output.getByText("target datalayout")).not.toBeInViewport();
  await ui.args.fill("-mcpu=gfx900");
  await expect(page.getByText("The passes changed no line")).toBeVisible();
  await expect(ui.output.locator(".changed")).toHaveCount(0);
});

test("selecting a line explains it at once, until the explanation is closed", async ({ page, ui }) => {
  await page.goto("./#example=divergence&view=output");
  const why = page.getByTestId("why");
  await expect(why).toHaveCount(0);
  await page.locator(".cm-line", { hasText: "%total =" }).click();
  await expect(why).toContainText("Why it diverges");
  await ui.button("Explain the selected line").click();
  await page.locator(".cm-line", { hasText: "%lane =" }).click();
  await ui.settled();
  await expect(why).toHaveCount(0);
});

test("the panes are resized by pointer and by key, and maximised", async ({ page, ui }) => {
  await page.goto("./");
  const [splitter, results] = [page.getByRole("separator"), page.getByRole("region", { name: "Results" })];
  const width = async () => Math.round((await results.boundingBox()).width / 14.4);
  await splitter.hover();
  await page.mouse.down();
  await page.mouse.move(432, 400, { steps: 3 });
  await page.mouse.up();
  await expect.poll(width).toBe(70);
  await splitter.press("ArrowRight");
  await expect.poll(width).toBe(65);
  await ui.button("Maximise the results").press("Enter");
  await expect.poll(width).toBe(100);
  await ui.button("Maximise the results").press("Enter");
  await ui.button("Maximise the input").press("Enter");
  await expect(results).toBeHidden();
});

test("while the engine loads, the editor works and a bar shows how far it has got", async ({ page, ui }) => {
  let release: () => void;
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/engine-*.wasm", (route) => held.then(() => route.continue()));
  await page.goto(link(LANES));
  await expect(page.getByRole("progressbar", { name: "Loading the engine" })).toBeVisible();
  await ui.paste(LANES.replace("@lanes", "@early"));
  release();
  await expect(ui.output).toContainText("@early");
  await expect(page.getByRole("progressbar")).toHaveCount(0);
});
