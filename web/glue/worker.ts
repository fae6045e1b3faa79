// The engine's worker. Its first message is the compiled module, and each later one is a `Request`.
// What it posts is a `Reply` of `wavepass-api`.

import { bind, type Instance } from "engine-bindings";

function answer(engine: Instance, request: unknown): void {
  try {
    postMessage({ report: engine.run(request, (settings) => postMessage({ settings })) });
  } catch (error) {
    // A bug throws its message. An allocation that fails has none.
    const cause = error instanceof WebAssembly.RuntimeError ? ", most likely for lack of memory" : "";
    postMessage({ panic: String(error) + cause });
  }
}

onmessage = ({ data }: MessageEvent<WebAssembly.Module>): void => {
  const engine = bind();
  engine.initSync({ module: data });
  onmessage = ({ data }: MessageEvent<unknown>): void => answer(engine, data);
  postMessage({ catalogue: engine.catalogue() });
};
