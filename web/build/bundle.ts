// Bundles one of our scripts with esbuild.

import { build, type BuildOptions, type Plugin } from "esbuild";

/** The engine as Trunk built it. */
export interface BuiltEngine {
  /** wasm-bindgen's script, which holds one instance in its variables. */
  bindings: string;
  wasm: Uint8Array;
}

export async function bundle(entry: string, options: BuildOptions = {}): Promise<string> {
  const { outputFiles } = await build({ entryPoints: [entry], bundle: true, minify: true, ...options, write: false });
  return outputFiles.map(({ text }) => text).join("");
}

/** Provides `engine-bindings`. Inside a function, the script can make any number of instances. */
export function withBindings({ bindings }: BuiltEngine): Plugin {
  const contents = `export function bind() { ${bindings}; return wasm_bindgen; }`;
  return {
    name: "engine-bindings",
    setup(builder): void {
      builder.onResolve({ filter: /^engine-bindings$/ }, ({ path }) => ({ path, namespace: "engine" }));
      builder.onLoad({ filter: /./, namespace: "engine" }, () => ({ contents }));
    },
  };
}
