// Adds what Trunk does not make: hashes in the files' names, the workers, the embedded element, the
// service worker, the manual and the licences.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import type { Release } from "../glue/release";
import { type BuiltEngine, bundle, withBindings } from "./bundle";
import { crates, scripts, writeLicences } from "./licences";
import { writeManual } from "./manual";

const RELEASE_SLOT = '<script id="release" type="application/json">';

function hash(contents: string | Uint8Array): string {
  return createHash("sha256").update(contents).digest("hex").slice(0, 16);
}

function writeHashed(site: string, name: string, contents: string | Uint8Array): string {
  const hashed = name.replace(".", `-${hash(contents)}.`);
  writeFileSync(join(site, hashed), contents);
  return hashed;
}

function withRelease(html: string, release: Release & { id?: string; engineBytes?: number }): string {
  if (!html.includes(RELEASE_SLOT)) throw new Error(`the document lacks ${RELEASE_SLOT}`);
  return html.replace(RELEASE_SLOT, RELEASE_SLOT + JSON.stringify(release));
}

/** Renames each file that the document names, and returns the new names. */
function hashLinkedFiles(site: string): string[] {
  let page = readFileSync(join(site, "index.html"), "utf8");
  const linked = readdirSync(site).filter((name) => page.includes(`./${name}`));
  const names = linked.map((name) => {
    const hashed = writeHashed(site, name, readFileSync(join(site, name)));
    rmSync(join(site, name));
    page = page.replaceAll(`./${name}`, `./${hashed}`);
    return hashed;
  });
  writeFileSync(join(site, "index.html"), page);
  return names;
}

async function addServiceWorker(site: string, release: Release, engineBytes: number): Promise<void> {
  const files = [...hashLinkedFiles(site), ...Object.values(release)];
  const page = readFileSync(join(site, "index.html"), "utf8");
  const id = hash(page + files.join());
  writeFileSync(join(site, "index.html"), withRelease(page, { ...release, id, engineBytes }));
  const define = { RELEASE: JSON.stringify({ id, files }) };
  writeFileSync(join(site, "service-worker.js"), await bundle("web/offline/service-worker.ts", { define }));
}

/** Other people's pages name these two files, so they carry no hash. */
async function addElement(site: string, release: Release): Promise<void> {
  const define = { STYLE: JSON.stringify(await bundle("web/embed/style.css")) };
  writeFileSync(join(site, "embed.js"), await bundle("web/embed/element.ts", { define }));
  const frame = `<!doctype html><meta charset="utf-8"><title>wavepass engine</title>
${RELEASE_SLOT}</script>
<script>${await bundle("web/embed/frame.ts")}</script>\n`;
  writeFileSync(join(site, "embed.html"), withRelease(frame, release));
}

export async function completeSite(site: string, engine: BuiltEngine): Promise<void> {
  const release = {
    engine: writeHashed(site, "engine.wasm", engine.wasm),
    worker: writeHashed(site, "engine.js", await bundle("web/glue/worker.ts", { plugins: [withBindings(engine)] })),
    graphviz: writeHashed(site, "graphviz.js", await bundle("web/glue/graphviz.ts")),
  };
  await addServiceWorker(site, release, engine.wasm.length);
  await addElement(site, release);
  await writeManual(join(site, "manual"));
  writeLicences(site, [...crates("wavepass-wasm", "wavepass-web"), ...scripts()]);
}
