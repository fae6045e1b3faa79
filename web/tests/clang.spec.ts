import { readFileSync } from "node:fs";

import { expect, link, test } from "./page";

test("clang's own gfx1100 IR follows the wave size, and can be retargeted", async ({ page, ui }) => {
  await page.goto(link("", "-passes=instcombine"));
  await ui.paste(readFileSync("web/tests/clang-gfx1100.ll", "utf8"));
  await expect(ui.output).toContainText("store i32 32");
  await ui.waveSize("64").check();
  await expect(ui.output).toContainText("store i32 64");
  await ui.waveSize("Default").check();
  await expect(ui.output).toContainText("store i32 32");
  await ui.picker("Processor").fill("gfx900");
  await page.getByRole("option", { name: /^gfx900/ }).click();
  await ui.button("Retarget").click();
  await expect(ui.output).toContainText("store i32 64");
});
