// Trunk's last step: completes the site that it has staged, and packages the same engine for npm.

import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { env } from "node:process";

import { writePackage } from "./package";
import { completeSite } from "./site";

function take(file: string): Buffer {
  const contents = readFileSync(file);
  rmSync(file);
  return contents;
}

const site = env.TRUNK_STAGING_DIR;
if (!site) throw new Error("Trunk runs this script: use `cargo xtask dist`");
const engine = { bindings: take(join(site, "engine.js")).toString(), wasm: take(join(site, "engine_bg.wasm")) };
await Promise.all([completeSite(site, engine), writePackage("target/npm", engine)]);
