// Downloads the engine once, in a form from which any number of workers start without the network.

import { release } from "./release";

export interface CompiledEngine {
  /** The address of a worker script that expects `module` as its first message. */
  scriptUrl: string;
  module: WebAssembly.Module;
}

async function download(name: string): Promise<Response> {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name}: HTTP status ${response.status}`);
  return response;
}

/** Counts a copy, since the browser keeps compiled code only for a response that it reads itself. */
async function showProgress(copy: Response): Promise<void> {
  const reader = copy.body?.getReader();
  for (let bytes = 0, chunk; (chunk = (await reader?.read())?.value); ) {
    bytes += chunk.length;
    document.getElementById("engine-progress")?.setAttribute("value", String(bytes / release.engineBytes));
  }
}

async function downloadEngine(): Promise<Response> {
  const response = await download(release.engine);
  // Compiling reports the same failure.
  showProgress(response.clone()).catch(() => undefined);
  return response;
}

async function compile(): Promise<CompiledEngine> {
  const [worker, module] = await Promise.all([
    download(release.worker).then((response) => response.blob()),
    WebAssembly.compileStreaming(downloadEngine()),
  ]);
  const script = new Blob([worker], { type: "text/javascript" });
  return { scriptUrl: URL.createObjectURL(script), module };
}

// Started now, so that it overlaps the download of the page's own wasm.
const engine = compile();
// Whoever asks for the engine reports the failure.
engine.catch(() => undefined);

export function loadEngine(): Promise<CompiledEngine> {
  return engine;
}
