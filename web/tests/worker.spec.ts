import { expect, LANES, link, test } from "./page";

// No input is known to hang or trap the engine, so these tests plant such faults in its script.
const PLANT = `addEventListener("message", ({ data }) => {
  const text = data.ir ? new TextDecoder().decode(data.ir) : "";
  while (text.includes("; hang"));
  if (text.includes("; trap")) self.postMessage = () => { throw new Error("planted"); };
  if (text.includes("; late")) {
    const post = postMessage;
    postMessage = (reply) => post(reply.report ? { panic: "in a pass" } : reply);
  }
  // An array whose length changes as it is copied breaks an assertion in the engine's Rust.
  let length = 0;
  if (text.includes("; panic")) Object.defineProperty(data.ir, "length", { get: () => ++length });
});`;

test.beforeEach(({ ui }) => ui.plantInEngine(PLANT));

test("an edit cancels a run that never ends", async ({ page, ui }) => {
  await page.goto(link(`; hang\n${LANES}`));
  await expect.poll(() => page.workers().length).toBe(1);
  await expect(page.getByText("Running")).toBeVisible();
  await ui.paste(LANES);
  await expect(ui.output).toContainText("@lanes");
});

test("a trap restarts the worker, and the text stays", async ({ page, ui }) => {
  await page.goto(link(`; trap\n${LANES}`));
  await expect(page.getByText("the engine stopped")).toBeVisible();
  await expect(ui.editor).toContainText("@lanes");
  await ui.editor.press("ControlOrMeta+Shift+k");
  await expect(ui.output).toContainText("@lanes");
});

test("a panic shows its message and its place, and the input can be exported", async ({ page, ui }) => {
  await page.goto(link(`; panic\n${LANES}`));
  await expect(page.locator(".problem.error")).toContainText(/panicked at .*\.rs:\d+.*assertion.*Export/s);
  expect(await ui.savedInput()).toBe(`; panic\n${LANES}`);
});

test("a run that stops the engine makes a bug report", async ({ page, ui }) => {
  await page.goto(link(`; late\n${LANES}`, "-passes=dce"));
  expect(await ui.exported("Bug report")).toMatch(/opt -S -passes=dce.*@lanes.*the engine stopped: in a pass/s);
});

test("an engine that does not load is reported", async ({ page }) => {
  await page.route("**/engine-*.wasm", (route) => route.fulfill({ status: 404 }));
  await page.goto("./");
  await expect(page.getByText(/the engine did not load.*404/)).toBeVisible();
});
