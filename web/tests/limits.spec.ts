// A worker has far less stack than a native thread, so long and deep input is tried here too.

import { commandLine, expect, link, test } from "./page";

const lines = (count: number, line: (index: number) => string) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
const nest = (depth: number, open: string, core: string, close: string) => open.repeat(depth) + core + close.repeat(depth);

const LONG = 100_000;
const DEEP = 255;
const READABLE = {
  "a chain of blocks": `define void @f() {\n${lines(LONG, (i) => `b${i}: br label %b${i + 1}`)}\nb${LONG}: ret void\n}`,
  "a chain of metadata": `!named = !{!0}\n${lines(LONG, (i) => `!${i} = !{!${i + 1}}`)}\n!${LONG} = !{}`,
  "many uses of one value": `define void @f(ptr %p) {\n${lines(LONG, () => "store i8 0, ptr %p")}\nret void\n}`,
  "a terabyte of zeros": "@g = global [1099511627776 x i8] zeroinitializer",
  "nesting up to the limit": `@g = global ${nest(DEEP, "{", "i8", "}")} zeroinitializer
    @h = global ptr ${nest(DEEP, "getelementptr (i8, ptr ", "@g", ", i64 1)")}
    @i = global ${Array.from({ length: DEEP }, (_, i) => `${nest(DEEP - i, "[1 x ", "ptr", "]")} [`).join("")}ptr @g${"]".repeat(DEEP)}
    !named = !{!0}
    !0 = ${nest(DEEP, "!DIDerivedType(tag: DW_TAG_const_type, baseType: ", "null", ")")}`,
};

for (const [name, ir] of Object.entries(READABLE)) {
  test(`${name} gives the command line's output`, async ({ page, ui }) => {
    await page.goto(link(""));
    await ui.openFile(ir);
    const body = (text: string | null) => text?.split("\n").slice(2).join("\n");
    const expected = body(commandLine(ir));
    await expect.poll(async () => body(await ui.output.textContent()) === expected).toBe(true);
  });
}

test("nesting past the limit is refused by name", async ({ page, ui }) => {
  await page.goto(link(""));
  await ui.openFile(`@g = global ptr ${nest(10_000, "getelementptr (i8, ptr ", "@g", ", i64 1)")}`);
  await expect(page.getByText("may nest at most 256 deep")).toBeVisible();
});
