// The package's `Engine`, on either platform.

import { bind } from "engine-bindings";

import type { Engine, Report, Request } from "./index";
import { failure, openQuotation, publicReport } from "./report";
import { words } from "./words";

const isText = (value: unknown): value is string => typeof value === "string";

function check({ ir, args = [], tool = "opt", fileName = "" }: Request): void {
  const demand = (holds: boolean, message: string): void => {
    if (!holds) throw new TypeError(message);
  };
  demand(isText(ir) || ir instanceof Uint8Array, "ir must be a string or a Uint8Array");
  demand(isText(args) || (Array.isArray(args) && args.every(isText)), "args must be a string or an array of strings");
  demand(tool === "opt" || tool === "split", 'tool must be "opt" or "split"');
  demand(isText(fileName), "fileName must be a string");
}

export async function start(module: WebAssembly.Module): Promise<Engine> {
  let instance = bind();
  await instance({ module_or_path: module });
  const { version, llvmVersion } = instance.catalogue();

  function run(request: Request): Report {
    check(request);
    const { ir, args: given = [], tool = "opt", fileName } = request;
    const args = isText(given) ? words(given) : given;
    if (!args) return openQuotation();
    try {
      // This does nothing unless the last run trapped.
      instance.initSync({ module });
      return publicReport(instance.run({ ir: isText(ir) ? new TextEncoder().encode(ir) : ir, args, tool, fileName }));
    } catch (error) {
      instance = bind();
      return failure(`the engine stopped: ${String(error)}`);
    }
  }

  return { version, llvmVersion, run };
}
