// Makes the engine a smaller download. `docs/performance.md` says what each step saves.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { execPath } from "node:process";

import { Binary } from "./binary";
import { bySimilarity } from "./order";
import { silencePanics } from "./panics";

const SCRATCH = "target/glue/engine.wasm";
const FEATURES = ["bulk-memory", "nontrapping-float-to-int", "simd", "reference-types", "multivalue"];
/** These steps of `-Oz` make the file smaller, but its gzipped form larger. */
const WITHOUT = ["--one-caller-inline-max-function-size=0", "--skip-pass=memory-packing"];

function wasmOpt(binary: Binary, ...passes: string[]): Buffer {
  writeFileSync(SCRATCH, binary.write());
  const args = [...FEATURES.map((feature) => `--enable-${feature}`), ...passes, SCRATCH, "-o", SCRATCH];
  execFileSync(execPath, ["node_modules/binaryen/bin/wasm-opt", ...args], { stdio: "inherit" });
  return readFileSync(SCRATCH);
}

export function shrink(wasm: Buffer): Buffer {
  const linked = new Binary(wasm);
  silencePanics(linked);
  const optimised = new Binary(wasmOpt(linked, ...WITHOUT, "--low-memory-unused", "-Oz", "--debuginfo"));
  // wasm-opt renumbers the calls, and can be given an order only as names to sort.
  bySimilarity(optimised.functions).forEach((func, place) => (func.name = `f${String(place).padStart(6, "0")}`));
  return wasmOpt(optimised, "--reorder-functions-by-name");
}
