// The browser's side of `cargo xtask bench` and `cargo xtask size`. A question comes in as a line
// of JSON, and its answer goes out as one.

import { chromium } from "@playwright/test";
import { env, stdin } from "node:process";
import { createInterface } from "node:readline";

import { filesOf, host } from "../host";
import { EnginePage, type Run } from "./engine";
import { edits, firstFiles, lanes, loads, longestTasks } from "./page";

type Question =
  | ({ kind: "run" } & Run)
  | { kind: "texts"; run: Run }
  | { kind: "edits"; passes: string }
  | { kind: "loads"; isSecond: boolean }
  | { kind: "longestTasks"; file: string }
  | { kind: "firstFiles" | "lanes" };

const browser = await chromium.launch({ executablePath: env.CHROMIUM });
const serve = async (folder: string): Promise<string> => (await host(filesOf(folder), { gzip: true })).url;
const [site, npm] = await Promise.all([serve("dist"), serve("target/npm")]);
const engine = await EnginePage.open(browser, npm);

function answer(question: Question): Promise<unknown> {
  if (question.kind === "run") return engine.time(question);
  if (question.kind === "texts") return engine.texts(question.run);
  if (question.kind === "edits") return edits(browser, site, question.passes);
  if (question.kind === "loads") return loads(browser, site, question.isSecond);
  if (question.kind === "longestTasks") return longestTasks(browser, site, question.file);
  return { firstFiles, lanes }[question.kind](browser, site);
}

for await (const line of createInterface({ input: stdin })) {
  console.log(JSON.stringify(await answer(JSON.parse(line) as Question)));
}
await browser.close();
