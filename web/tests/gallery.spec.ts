import { existsSync, readdirSync, readFileSync } from "node:fs";

import { expect, link, test } from "./page";

const files = readdirSync("web/examples").filter((name) => name.endsWith(".ll"));

for (const name of files.map((file) => file.slice(0, -3))) {
  const text = readFileSync(`web/examples/${name}.ll`, "utf8");
  const directive = (key: string) => new RegExp(`^; ${key}: (.*)`, "m").exec(text)?.[1] ?? "";
  const recording = `web/examples/${name}.expected`;

  test(`the example ${name} opens on its view, and agrees with LLVM where it can`, async ({ page, ui }) => {
    await page.goto(link(""));
    await ui.picker("Gallery").selectOption({ label: directive("TITLE") });
    await expect(ui.editor).toContainText(/^define .*/m.exec(text)[0]);
    await expect(ui.tab(directive("VIEW"))).toHaveAttribute("aria-selected", "true");
    await ui.settled();
    // That one is there to show a race.
    await expect(page.locator(".problem.error")).toHaveCount(name === "missing-barrier" ? 1 : 0);

    const printed = async () => {
      await ui.settled();
      if (directive("VIEW") !== "Partitions") {
        await ui.tab("Output").click();
        return ui.output.textContent();
      }
      const parts = [];
      for (const button of await page.getByRole("button", { name: /^Download x/ }).all()) {
        parts.push(await ui.download(button));
      }
      return parts.join("");
    };
    if (!existsSync(recording)) {
      // LLVM's tools do not have clspv's pass.
      expect(name).toBe("read-image3d");
      await expect.poll(printed).toMatch(/@render\(.*\n.*call .*read_imagef.*\n.*call .*@brighten/);
      return;
    }
    const llvm = readFileSync(recording, "utf8").replace(/^.*\n/, "").split(";;; STDERR")[0];
    if (directive("OWN")) {
      await expect(page.getByText("Departs from LLVM 22")).toBeVisible();
      expect(await printed()).not.toBe(llvm);
      await page.getByRole("checkbox", { checked: true }).click();
    }
    await expect(page.getByText("Departs from LLVM 22")).toBeHidden();
    await expect.poll(printed).toBe(llvm);
  });
}
