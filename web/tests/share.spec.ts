import type { Page } from "@playwright/test";
import { deflateSync } from "node:zlib";

import { expect, frozen, LANES, link, manyKernels, test } from "./page";

const chosenStep = (page: Page) => page.getByRole("listbox", { name: "Steps" }).getByRole("option", { selected: true });
const saveSession = (page: Page) => page.getByRole("group", { name: "Session file" }).getByRole("button", { name: "Download" });

function compressedLink(text: string) {
  const data = deflateSync(text).toString("base64url");
  return `./#v1/${data.length}/${data}`;
}

test("a pasted report gives its result, and its link does so in a clean profile", async ({ page, ui, browser }) => {
  const args = "-passes=instcombine -mcpu=gfx1100";
  await page.goto(link(""));
  await ui.paste(`The fold is wrong:\n\n\`\`\`\n$ opt -S ${args} bug.ll\n\`\`\`\n\n\`\`\`llvm\n${LANES}\`\`\`\n`);
  await expect(ui.output).toContainText("store i32 32");
  await ui.tab("Diff").click();
  await expect(page.getByTestId("diff")).toBeVisible();
  const address = await ui.copy(ui.button("Copy link"));
  expect(address).toMatch(/\/#v1\/\d+\/[\w-]+$/);

  const other = await browser.newPage();
  await other.goto(address);
  await expect(other.getByTestId("diff").locator(".added")).toHaveText([/store i32 32/]);
  await expect(other.getByRole("textbox", { name: "Input IR" })).toContainText("The fold is wrong");
  await other.close();
});

test("a link holds the selection", async ({ page, ui }) => {
  await page.goto("./#example=clean-up");
  await page.getByRole("listbox", { name: "Steps" }).getByRole("option", { name: /early-cse/ }).click();
  await expect(chosenStep(page)).toContainText("early-cse");
  const address = await ui.copy(ui.button("Copy link"));
  await page.goto("about:blank");
  await page.goto(address);
  await expect(chosenStep(page)).toContainText("early-cse");
});

test("a wrapped link opens, a bad one says what is wrong, and saved work outlives both", async ({ page, ui }) => {
  await page.goto(link(""));
  await ui.paste(LANES.replace("@lanes", "@mine"));
  await expect(ui.output).toContainText("@mine");
  const whole = compressedLink(`\n${LANES}`);
  await page.goto(`${whole.replace(/.{50}/g, "$& > ")}).`);
  await expect(ui.output).toContainText("@lanes");

  const problems = {
    "cut short": `${whole.slice(0, 90)}…`,
    damaged: whole.slice(0, 60) + whole.slice(60, 90).toLowerCase() + whole.slice(90),
    "later release": "./#v2/unknown",
    "limit of 16 MB": compressedLink("\n".repeat(100 << 20)),
  };
  for (const [message, address] of Object.entries(problems)) {
    await page.goto("about:blank");
    await page.goto(address);
    await expect(page.getByRole("alert")).toContainText(message);
    await expect(ui.editor).toContainText("@mine");
  }
});

test("a long link comes with a warning and a file, which opens the same work", async ({ page, ui }) => {
  await page.goto(link(manyKernels(900), "-mcpu=gfx900", "remarks"));
  await ui.copy(ui.button("Copy link"));
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(/This link has \d+ characters/);
  const file = await ui.download(saveSession(page));
  await page.goto("about:blank");
  await page.goto(link(""));
  await ui.openFile(file);
  await expect(ui.editor).toContainText(/^target triple.*@k0/);
  await expect(ui.args).toHaveValue("-mcpu=gfx900");
  await expect(ui.tab("Remarks")).toHaveAttribute("aria-selected", "true");

  await ui.openFile(file.replace("session 1", "session 2"));
  await expect(page.getByRole("alert")).toContainText("later release");
  await expect(ui.editor).toContainText("@k0");
});

// These samples are as release 0.1 wrote them. Add to them; never change them.

for (const sample of ["link-v1.txt", "session-1.ll"]) {
  test(`the frozen ${sample} opens whole`, async ({ page, ui }) => {
    const isLink = sample.startsWith("link");
    await page.goto(isLink ? `./${frozen(sample).trim()}` : link(""));
    if (!isLink) await ui.openFile(frozen(sample));
    await expect(ui.editor).toContainText("; é, 100%");
    await expect(ui.args).toHaveValue("-passes='instcombine' -mcpu=gfx900 -pass-remarks=é%");
    await expect(chosenStep(page)).toContainText("@second");

    await ui.button("Export").click();
    expect(await ui.download(saveSession(page))).toBe(frozen("session-1.ll"));
  });
}
