import { expect, HOSTILE, LANES, link, test } from "./page";

test("a figure shows input and output, and leads to its lines", async ({ page, ui }) => {
  await page.goto("./#example=kernel-info");
  const cells = page.getByRole("row", { name: /^@blend/ }).getByRole("cell");
  await expect(cells).toHaveText(["1", "64", "1", "0", "3", "64+", "64–256", /–/, "not known"]);
  await ui.args.fill("-passes=infer-address-spaces -mcpu=gfx1100");
  await expect(cells.last()).toHaveText("32 processor default");
  await cells.nth(4).getByRole("button", { name: /^3 → \d/ }).press("Enter");
  await expect(page.locator(".cm-lintRange-info", { hasText: "%first = load" })).toBeVisible();
  await page.getByTestId("figure").getByRole("button").first().click();
  await expect(page.locator(".cm-activeLine")).toContainText("%first = load");
  await ui.expectAccessible();
  await ui.waveSize("64").check();
  await expect(cells.last()).toHaveText("64 flag");
  await ui.tab("Output").click();
  await expect(page.locator(".cm-lintRange-info")).toHaveCount(0);

  await page.goto("./#example=retarget&view=kernels");
  await expect(page.getByRole("cell", { name: "32 attribute" })).toBeVisible();
});

test("the table sorts, and names stay text", async ({ page, ui }) => {
  await page.goto(link(`${LANES}\ndefine void ${HOSTILE}() { ret void }`, "", "kernels"));
  const names = page.getByRole("rowheader");
  await expect(names).toHaveText(["@lanes kernel", HOSTILE]);
  await ui.button("Direct calls").click();
  await expect(page.locator("th[aria-sort=descending]")).toBeVisible();
  await page.getByRole("button", { name: /^Direct calls/ }).press("Enter");
  await expect(names).toHaveText([HOSTILE, "@lanes kernel"]);
  await expect(page.locator("img")).toHaveCount(0);
});

test("every launch bound has a column", async ({ page }) => {
  const kernel = (triple: string, convention: string, attributes: string) =>
    link(`target triple = "${triple}"\ndefine ${convention} void @k() ${attributes} { ret void }`, "", "kernels");
  const openMp = `"omp_target_num_teams"="12" "omp_target_thread_limit"="96"`;
  await page.goto(kernel("nvptx64", "ptx_kernel", `"nvvm.maxntid"="8,4,2" "nvvm.maxclusterrank"="7" ${openMp}`));
  await expect(page.getByRole("cell")).toContainText(["8×4×2", "7", "12", "96"]);
  await page.goto(kernel("amdgcn", "amdgpu_kernel", `"amdgpu-max-num-workgroups"="5,6,4294967295"`));
  await expect(page.getByRole("cell", { name: "5×6×any" })).toBeVisible();
});

test("a kernel's LDS is drawn as it was laid out, and its stack as it is called", async ({ page, ui }) => {
  await page.goto("./#example=lds-layout");
  const row = page.getByRole("row", { name: /^@blur/ });
  await row.getByRole("button", { name: "4368", exact: true }).click();
  const output = page.getByTestId("figure").locator(".sides > div").last();
  await expect(output).toContainText("4096 bytes at 0: @histogram for a function that it may call");
  await expect(output).toContainText(/13 bytes at 4099: +padding/);
  await expect(output.locator("rect")).toHaveCount(4);
  await expect(output.locator("rect.wasted")).toHaveCount(1);
  await ui.expectAccessible();
  await output.getByRole("button", { name: "@tile" }).click();
  await expect(page.locator(".cm-activeLine")).toContainText("@tile =");

  await row.getByRole("button", { name: "40", exact: true }).click();
  await expect(output).toContainText("32 bytes at 8: @count");
});

test("Explain says what keeps an array in scratch memory", async ({ page }) => {
  await page.goto("./#example=scratch");
  await page.getByRole("option", { name: /%history = alloca/ }).click();
  const reasons = page.getByTestId("why").getByRole("list", { name: "Why this stays in scratch memory" });
  await expect(reasons).toContainText("more than the 32 registers that one alloca may take");
  await expect(reasons).toContainText("bytes of registers for allocas were left");
});

test("Explain follows an implicit argument to the call that needs it", async ({ page }) => {
  await page.goto("./#example=implicit-arguments");
  await page.getByRole("option", { name: "entry:" }).click();
  const reasons = page.getByTestId("why").getByRole("list", { name: "Why this kernel needs implicit inputs" });
  await expect(reasons).toContainText(/it needs hostcall-ptr.*@report.*reads it from the implicit arguments/s);
});
