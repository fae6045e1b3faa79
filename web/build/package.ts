// Writes the npm package.

import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

import manifest from "../npm/manifest.json";
import { type BuiltEngine, bundle, withBindings } from "./bundle";
import { crates, writeLicences } from "./licences";

const COPIED = ["LICENSE", "NOTICE", "web/npm/README.md", "web/npm/index.d.ts"];

export async function writePackage(folder: string, engine: BuiltEngine): Promise<void> {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const file of COPIED) copyFileSync(file, join(folder, basename(file)));
  writeLicences(folder, crates("wavepass-wasm"));
  const version = /^version = "(.+)"/m.exec(readFileSync("Cargo.toml", "utf8"))?.[1];
  writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, version }, undefined, 2));
  writeFileSync(join(folder, "engine.wasm"), engine.wasm);
  for (const platform of ["node", "browser"] as const) {
    const plugins = [withBindings(engine)];
    const script = await bundle(`web/npm/${platform}.ts`, { platform, plugins, format: "esm", minify: false });
    writeFileSync(join(folder, `${platform}.js`), script);
  }
}
