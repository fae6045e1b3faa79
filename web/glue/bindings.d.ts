// What `crates/wasm` exports. `web/build/bundle.ts` makes this module from wasm-bindgen's output.

declare module "engine-bindings" {
  /** After one of its calls has thrown, an instance is of no more use. */
  export interface Instance {
    /** Starts the instance. Nothing else works until this or `initSync` has. */
    (source: { module_or_path: WebAssembly.Module }): Promise<unknown>;
    initSync(source: { module: WebAssembly.Module }): unknown;
    catalogue(): { version: string; llvmVersion: string };
    run(request: unknown, onSettings?: (settings: unknown) => void): unknown;
    /** What a link holds, before it is deflated. */
    linkText(file: Uint8Array, args: readonly string[], view: string): string;
    linkAddress(base: string, deflated: Uint8Array): string;
  }

  /** Each instance has a memory of its own. */
  export function bind(): Instance;
}
