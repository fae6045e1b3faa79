// Runs the built worker under Node, for the file tests: a request comes in as a line of JSON, and
// its report goes out as one. A trap ends the process, with the cause on standard error.

import { error, log } from "node:console";
import { readFileSync } from "node:fs";
import { stdin } from "node:process";
import { createInterface } from "node:readline";
import { URL } from "node:url";
import { runInThisContext } from "node:vm";

const built = (name) => readFileSync(new URL(`../../dist/${name}`, import.meta.url));

globalThis.postMessage = ({ report, panic }) => {
  if (report) log(JSON.stringify(report));
  if (panic) error(panic);
};
runInThisContext(`${built("engine.js")}; wasm_bindgen`).initSync({ module: built("engine_bg.wasm") });

for await (const line of createInterface({ input: stdin })) {
  globalThis.onmessage({ data: JSON.parse(line) });
}
