// Downloads the engine once, in a form from which any number of workers start without the network.

export interface CompiledEngine {
  /** The address of a worker script that expects `module` as its first message. */
  scriptUrl: string;
  module: WebAssembly.Module;
}

const BOOT = "\nonmessage = ({ data }) => wasm_bindgen.initSync({ module: data });";

async function download(name: string): Promise<Response> {
  // These names carry no hash, so a cached copy may belong to an older page.
  const response = await fetch(name, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${name}: HTTP status ${response.status}`);
  return response;
}

async function compile(): Promise<CompiledEngine> {
  const [bindings, module] = await Promise.all([
    download("engine.js").then((response) => response.blob()),
    WebAssembly.compileStreaming(download("engine_bg.wasm")),
  ]);
  const script = new Blob([bindings, BOOT], { type: "text/javascript" });
  return { scriptUrl: URL.createObjectURL(script), module };
}

// Started now, so that it overlaps the download of the page's own wasm.
const engine = compile();

export function loadEngine(): Promise<CompiledEngine> {
  return engine;
}
