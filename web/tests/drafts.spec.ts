import type { Page } from "@playwright/test";

import { expect, frozen, LANES, link, manyKernels, parts, test } from "./page";

const named = (name: string) => LANES.replace("@lanes", name);
const drafts = (page: Page) => page.locator("#drafts li");

/** Types at the top of the input, in one event. */
async function type(page: Page, text: string) {
  await parts(page).editor.press("ControlOrMeta+Home");
  await page.keyboard.insertText(text);
}

/** Waits until the text of each draft has left local storage for IndexedDB. */
const expectSnapshots = (page: Page, count: number) =>
  expect.poll(() => page.evaluate(() => Object.values(localStorage).filter((it) => !it.includes('"start"')).length)).toBe(count);

/** Stores what an earlier visit would have: text in local storage, and other items in IndexedDB. */
async function plant(page: Page, local: Record<string, string>, database: Record<string, unknown> = {}) {
  await page.goto(link(""));
  await page.evaluate(async ([local, database]) => {
    Object.assign(localStorage, local);
    const opening = indexedDB.open("keyval-store");
    opening.onupgradeneeded = () => opening.result.createObjectStore("keyval");
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const transaction = opening.result.transaction("keyval", "readwrite");
    for (const [key, value] of Object.entries(database)) transaction.objectStore("keyval").put(value, key);
    await new Promise((resolve) => (transaction.oncomplete = resolve));
  }, [local, database]);
  await page.goto("./");
}

test("edits survive a reload, even of a link", async ({ page, ui }) => {
  await page.goto(link(LANES, "-mcpu=gfx900"));
  await ui.editor.pressSequentially("; mine");
  await page.reload();
  await expect(ui.editor).toContainText("; mine");
  await expect(ui.args).toHaveValue("-mcpu=gfx900");
});

test("a link never destroys saved work", async ({ page, ui }) => {
  await page.goto(link(""));
  await ui.paste(named("@mine"));
  await expect(ui.output).toContainText("@mine");

  await page.goto(link(LANES));
  await expect(ui.output).toContainText("@lanes");
  await page.goto("./");
  await expect(ui.output).toContainText("@mine");

  await page.goto(link(LANES));
  await expect(ui.output).toContainText("@lanes");
  await ui.args.fill("-mcpu=gfx900");
  await expect(drafts(page)).toHaveText([/^@lanes/, /^@mine/]);
  await ui.openDraft("@mine");
  await expect(ui.editor).toContainText("@mine");
  await page.reload();
  await expect(ui.editor).toContainText("@mine");
});

for (const [kind, ir] of Object.entries({ small: LANES, large: manyKernels(3000) })) {
  test(`two tabs that start from one ${kind} draft each keep their edits`, async ({ page, ui, newTab }) => {
    await page.goto(link(""));
    await ui.openFile(ir);
    await expect(ui.editor).toContainText("define");
    await type(page, "; shared\n");
    const second = await newTab();
    await second.goto("./");
    await expect(parts(second).editor).toContainText("; shared");
    await type(page, "; first\n");
    await type(second, "; second\n");
    await parts(second).args.fill("-passes=dce");

    await page.reload();
    await expect(ui.editor).toHaveText(/^; first\s*; shared/);
    await expect(ui.args).toHaveValue("");
    await second.reload();
    await expect(parts(second).editor).toHaveText(/^; second\s*; shared/);
    await expect(parts(second).args).toHaveValue("-passes=dce");
    await expect(drafts(page)).toHaveCount(2);
  });
}

test("a tab gets its own text back, though another has edited an example since", async ({ page, ui, newTab }) => {
  await page.goto(link(named("@mine")));
  await type(page, "; first\n");
  const second = await newTab();
  await second.goto("./#example=divergence");
  await type(second, "; second\n");
  await expect(drafts(page)).toHaveCount(2);
  await page.reload();
  await expect(ui.editor).toHaveText(/^; first.*@mine/);
});

test("a duplicated tab does not write to the draft of its original", async ({ page, ui, context }) => {
  await page.goto(link(LANES));
  await type(page, "; first\n");
  // A window that a page opens starts with a copy of its session storage.
  const [copy] = await Promise.all([context.waitForEvent("page"), page.evaluate(() => void open("./"))]);
  await expect(parts(copy).editor).toContainText("; first");
  await type(copy, "; copy\n");
  await expect(drafts(page)).toHaveCount(2);
  await page.reload();
  await expect(ui.editor).toHaveText(/^; first/);
});

test("only the user drops a draft", async ({ page, ui }) => {
  await page.goto(link(""));
  for (let index = 0; index < 55; index++) {
    await ui.openFile(`@file${index} = global i8 0`);
    await expect(drafts(page)).toHaveCount(index + 1);
  }
  await page.reload();
  await ui.openDraft("@file0");
  await expect(ui.editor).toHaveText("@file0 = global i8 0");

  page.once("dialog", (dialog) => dialog.dismiss());
  await ui.button("Drafts").click();
  await page.getByRole("button", { name: "Delete @file0 " }).click();
  await page.reload();
  await expect(ui.editor).toContainText("@file0");
  page.once("dialog", (dialog) => dialog.accept());
  await ui.button("Drafts").click();
  await page.getByRole("button", { name: "Delete @file0 " }).click();
  await expect(drafts(page)).toHaveCount(54);
  await page.reload();
  await expect(ui.editor).toContainText("@file54");
  await expect(drafts(page).last()).toContainText("@file1 ");
});

test("drafts are renamed and deleted in their list, by keyboard, and other tabs follow", async ({ page, ui, newTab }) => {
  await page.goto(link(""));
  await ui.openFile(named("@_Z5firstv"));
  await expect(drafts(page)).toHaveCount(1);
  await ui.openFile(named("@second"));
  const other = await newTab();
  await other.goto(link(""));
  await ui.button("Drafts").press("Enter");
  await ui.button("Rename @second").press("Enter");
  await page.keyboard.type("<b>mine</b>\n");
  await expect(ui.button("Rename <b>mine</b>")).toBeFocused();
  await ui.expectAccessible();
  await expect(drafts(other)).toHaveText([/^<b>mine<.b>/, /^first\(\)/]);
  page.once("dialog", (dialog) => dialog.accept());
  await ui.button("Delete first()").press("Enter");
  await expect(drafts(other)).toHaveCount(1);
  await expect(page.locator("#drafts :focus")).toHaveCount(1);
  await type(page, "; edited\n");
  await page.reload();
  await expect(ui.editor).toContainText("@second");
  await expect(drafts(page)).toHaveText([/^<b>mine/]);
});

test("a tab saves its draft anew if the store is cleared under it", async ({ page, ui }) => {
  await page.goto(link(""));
  await ui.openFile(manyKernels(100));
  await expectSnapshots(page, 1);
  await page.evaluate(() => localStorage.clear());
  await type(page, "; after\n");
  await page.reload();
  await expect(ui.editor).toHaveText(/^; after.*@k0/);
});

test("typing in a 600 kB file survives a reload at once, with the arguments", async ({ page, ui }) => {
  const ir = manyKernels(3500);
  await page.goto(link(""));
  await ui.openFile(ir.replaceAll("\n", "\r\n"));
  await expect(ui.editor).toContainText("@k0");
  for (const round of [1, 2, 3]) {
    await type(page, `; é🌊 ${round}\n`);
    await page.reload();
    await expect(ui.editor).toContainText(`; é🌊 ${round}`);
    await ui.editor.press("ControlOrMeta+End");
    await page.keyboard.insertText(`;${round}`);
    // The reload starts in the very task of the edit.
    const edit = (field: HTMLInputElement, line: string) => {
      field.value = line;
      field.dispatchEvent(new InputEvent("input", { bubbles: true }));
      location.reload();
    };
    await Promise.all([page.waitForEvent("load"), ui.args.evaluate(edit, `-mcpu=gfx90${round}`)]);
    await expect(ui.args).toHaveValue(`-mcpu=gfx90${round}`);
  }
  expect(await ui.savedInput()).toBe(`; é🌊 3\n; é🌊 2\n; é🌊 1\n${ir};1;2;3`);
});

test("edits in several places, and their undoing, come back as they were", async ({ page, ui }) => {
  const ir = manyKernels(20);
  await page.goto(link(ir));
  await ui.editor.press("ControlOrMeta+a");
  for (const key of ["ControlOrMeta+/", "ControlOrMeta+z", "ControlOrMeta+/"]) await ui.editor.press(key);
  await expect(ui.editor).toHaveText(/^; target/);
  const before = await ui.savedInput();
  await page.reload();
  expect(await ui.savedInput()).toBe(before);
});

test("a 14 MB module prints, and survives a reload with its last edit", async ({ page, ui }) => {
  const lastLines = () => ui.output.evaluate((node) => node.textContent?.slice(-1000));
  await page.goto(link(""));
  await ui.openFile(manyKernels(82_000));
  await expectSnapshots(page, 1);
  await type(page, "; last\n");
  await page.reload();
  await expect(ui.editor).toContainText("; last");
  await expect.poll(lastLines).toContain("@k81999(");
});

test("work that cannot be saved is reported, stays in the menu, and holds the page open", async ({ page, ui }) => {
  await page.addInitScript(() => (Storage.prototype.setItem = () => { throw new Error("the disk is full"); }));
  await page.goto(link(named("@mine")));
  await type(page, "; unsaved\n");
  await expect(page.getByRole("alert")).toContainText(/not being saved.*the disk is full/);
  await ui.picker("Gallery").selectOption({ index: 1 });
  await expect(ui.editor).not.toContainText("@mine");
  await ui.openDraft("@mine");
  await expect(ui.editor).toContainText("; unsaved");
  const [dialog] = await Promise.all([page.waitForEvent("dialog"), page.close({ runBeforeUnload: true })]);
  expect(dialog.type()).toBe("beforeunload");
  await dialog.accept();
});

test("the first edit asks for storage that lasts", async ({ page }) => {
  await page.addInitScript(() => (navigator.storage.persist = async () => Boolean((document.title = "asked"))));
  await page.goto(link(LANES));
  await expect(page).not.toHaveTitle("asked");
  await type(page, ";");
  await expect(page).toHaveTitle("asked");
});

// These samples are as a release stored them. Add to them; never change them.

test("frozen drafts of format 1 open, and go on as drafts", async ({ page, ui }) => {
  await plant(page, JSON.parse(frozen("drafts-1.json")));
  await expect(ui.output).toContainText("@newer");
  await expect(ui.args).toHaveValue("-mcpu=gfx900");
  await ui.openDraft("@older");
  await expect(ui.editor).toHaveText("@older = global i8 1");
  await type(page, "; mine\n");
  await page.reload();
  await expect(ui.editor).toHaveText(/^; mine\s*@older = global i8 1$/);
  await expect(drafts(page)).toHaveText([/^@older/, /^@newer/]);
});

test("a frozen draft of format 1 keeps its settings for splitting", async ({ page, ui }) => {
  await plant(page, JSON.parse(frozen("drafts-1-split.json")));
  await ui.tab("Partitions").click();
  await expect(page.getByTestId("split-command")).toContainText("-j=5");
});

test("drafts of format 1 open whole from IndexedDB, and from a full local storage", async ({ page, ui }) => {
  const text = (id: number) => `@d${id} = global i8 0\r\n;${"x".repeat(id ? 499_000 : 3_000_000)}`;
  const ids = Array.from({ length: 11 }, (_, id) => id);
  const [large, ...small] = ids.map((id) => [`wavepass.draft.${id}`, JSON.stringify({ version: 1, ir: text(id), args: "" })]);
  const index = JSON.stringify({ version: 1, drafts: ids.map((id) => ({ id: String(id), title: `@d${id}`, saved: 100 - id })) });
  await plant(page, { "wavepass.drafts": index, ...Object.fromEntries(small) }, Object.fromEntries([large]));
  await expect(drafts(page)).toHaveCount(11);
  for (const id of [0, 1, 10]) {
    await ui.openDraft(`@d${id}`);
    await expect(ui.editor).toContainText(`@d${id} =`);
    expect((await ui.savedInput()) === text(id)).toBe(true);
  }
});

test("frozen drafts of format 2 open", async ({ page, ui }) => {
  const { localStorage, indexedDB } = JSON.parse(frozen("drafts-2.json"));
  await plant(page, localStorage, indexedDB);
  await expect(ui.args).toHaveValue("-mcpu=gfx900");
  expect(await ui.savedInput()).toBe("; é\n@newer = global i8 23\n");
  await ui.openDraft("@older");
  await expect(ui.editor).toHaveText("@older = global i16 1");
  await ui.tab("Partitions").click();
  await expect(page.getByRole("slider", { name: "Parts" })).toHaveValue("5");
});
