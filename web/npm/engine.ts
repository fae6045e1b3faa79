// The package's `Engine`, on either platform.

import { bind, type Instance } from "engine-bindings";

import { deflate } from "../glue/zlib";
import type { Engine, LinkRequest, Report, Request } from "./index";
import { failure, openQuotation, publicReport } from "./report";
import { words } from "./words";

const TOOLS = ["opt", "split", "filecheck", "lit", "reduce", "run", "check"];

const isText = (value: unknown): value is string => typeof value === "string";
const isFile = (value: unknown): boolean => isText(value) || value instanceof Uint8Array;
const bytesOf = (file: string | Uint8Array): Uint8Array => (isText(file) ? new TextEncoder().encode(file) : file);

function demand(holds: boolean, message: string): void {
  if (!holds) throw new TypeError(message);
}

function check({ ir, args = [], tool = "opt", fileName = "", files = {} }: Request): void {
  demand(isFile(ir), "ir must be a string or a Uint8Array");
  demand(isText(args) || (Array.isArray(args) && args.every(isText)), "args must be a string or an array of strings");
  demand(TOOLS.includes(tool), `tool must be one of ${TOOLS.join(", ")}`);
  demand(isText(fileName), "fileName must be a string");
  demand(Object.values(files).every(isFile), "each of files must be a string or a Uint8Array");
}

export async function start(module: WebAssembly.Module): Promise<Engine> {
  let instance = bind();
  await instance({ module_or_path: module });
  const { version, llvmVersion } = instance.catalogue();

  function call<T>(action: (engine: Instance) => T): T {
    try {
      // This does nothing unless the last call threw.
      instance.initSync({ module });
      return action(instance);
    } catch (error) {
      instance = bind();
      throw error;
    }
  }

  function run(request: Request): Report {
    check(request);
    const { ir, args: given = [], tool = "opt", fileName } = request;
    const args = isText(given) ? words(given) : given;
    if (!args) return openQuotation();
    const files = Object.entries(request.files ?? {}).map(([name, file]) => ({ name, bytes: bytesOf(file) }));
    try {
      return publicReport(call((engine) => engine.run({ ir: bytesOf(ir), args, tool, fileName, files })));
    } catch (error) {
      return failure(`the engine stopped: ${String(error)}`);
    }
  }

  async function link({ ir, args: given = [], base, view = "" }: LinkRequest): Promise<string> {
    check({ ir, args: given });
    demand(isText(base) && isText(view), "base and view must be strings");
    const args = isText(given) ? words(given) : given;
    if (!args) throw new Error("a quotation mark is not closed");
    const packed = await deflate(call((engine) => engine.linkText(bytesOf(ir), args, view)));
    return call((engine) => engine.linkAddress(base, packed));
  }

  return { version, llvmVersion, run, link };
}
