// The package under Node.

import { readFile } from "node:fs/promises";

import { start } from "./engine";
import type * as api from "./index";

export const load: typeof api.load = async ({ wasm } = {}) => {
  const bytes = wasm ?? (await readFile(new URL("./engine.wasm", import.meta.url)));
  return start(await WebAssembly.compile(bytes as BufferSource));
};
