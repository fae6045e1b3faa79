import { expect, LANES, link, test } from "./page";

// No input is known to hang or trap the engine, so these tests plant both faults in its script.
const PLANT = `addEventListener("message", ({ data }) => {
  const text = data.ir ? new TextDecoder().decode(data.ir) : "";
  while (text.includes("; hang"));
  if (text.includes("; trap")) self.postMessage = () => { throw new Error("planted"); };
});`;

test.beforeEach(async ({ page }) => {
  await page.route("**/engine-*.js", async (route) => {
    await route.fulfill({ body: PLANT + (await (await route.fetch()).text()) });
  });
});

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

test("an engine that does not load is reported", async ({ page }) => {
  await page.route("**/engine-*.wasm", (route) => route.fulfill({ status: 404 }));
  await page.goto("./");
  await expect(page.getByText(/the engine did not load.*404/)).toBeVisible();
});
