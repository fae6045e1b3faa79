// The package in a browser, or in one of its workers.

import { start } from "./engine";
import type * as api from "./index";

export const load: typeof api.load = async ({ wasm } = {}) => {
  if (wasm) return start(await WebAssembly.compile(wasm as BufferSource));
  // Bundlers know this form, and copy the file.
  return start(await WebAssembly.compileStreaming(fetch(new URL("./engine.wasm", import.meta.url))));
};
