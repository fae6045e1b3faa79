// Runs the built worker under Node, for the file tests: a request comes in as a line of JSON, and
// its report goes out as one. A trap ends the process, with the cause on standard error.

import { log } from "node:console";
import { readdirSync, readFileSync } from "node:fs";
import { stdin } from "node:process";
import { createInterface } from "node:readline";
import { URL } from "node:url";
import { runInThisContext } from "node:vm";

const dist = new URL("../../dist/", import.meta.url);
const built = (pattern) => readFileSync(new URL(readdirSync(dist).find((name) => pattern.test(name)), dist));

globalThis.postMessage = ({ report, panic }) => {
  if (report) log(JSON.stringify(report));
  if (panic) throw new Error(panic);
};
globalThis.onmessage = null;
runInThisContext(String(built(/^engine-.*\.js$/)));
globalThis.onmessage({ data: built(/^engine-.*\.wasm$/) });

for await (const line of createInterface({ input: stdin })) {
  globalThis.onmessage({ data: JSON.parse(line) });
}
