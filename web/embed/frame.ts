// Runs the engine for the examples of another page, in a hidden frame of our own origin.
//
// That page may hold a cached `embed.js` of an earlier release, so the messages never change: we post
// "ready", and then answer each `Job` with a public `Report`, on the port that came with it.

import { loadEngine } from "../glue/engine";
import type { Report } from "../npm/index";
import { failure, openQuotation, publicReport } from "../npm/report";
import { words } from "../npm/words";

export interface Job {
  ir: string;
  args: string;
}

/** The examples share the worker, so none may keep it for ever. */
const TIME_LIMIT_S = 30;

let worker: Worker | undefined;
let queue = Promise.resolve();

async function startWorker(): Promise<Worker> {
  const { scriptUrl, module } = await loadEngine();
  const started = new Worker(scriptUrl);
  started.postMessage(module);
  return started;
}

function ask(engine: Worker, request: unknown): Promise<Report> {
  let timer: number;
  return new Promise<Report>((resolve, reject) => {
    timer = setTimeout(reject, TIME_LIMIT_S * 1000, `the run passed the limit of ${TIME_LIMIT_S} seconds`);
    engine.onerror = ({ message }) => reject(message);
    engine.onmessage = ({ data }: MessageEvent<{ report?: unknown; panic?: string }>) => {
      if (data.report) resolve(publicReport(data.report));
      if (data.panic) reject(data.panic);
    };
    engine.postMessage(request);
  }).finally(() => clearTimeout(timer));
}

/** Reads the job as the page would, so that the link to it shows the same result. */
async function run(job: Job): Promise<Report> {
  const args = words(job.args);
  if (!args) return openQuotation();
  if (args[0] === "opt") args.shift();
  try {
    worker ??= await startWorker();
    return await ask(worker, { ir: new TextEncoder().encode(job.ir), args, acceptFragments: true });
  } catch (cause) {
    const message = `the engine ${worker ? "stopped" : "did not load"}: ${String(cause)}`;
    worker?.terminate();
    worker = undefined;
    return failure(message);
  }
}

addEventListener("message", ({ source, data, ports: [port] }: MessageEvent<Job>) => {
  if (source === parent && port) queue = queue.then(async () => port.postMessage(await run(data)));
});
parent.postMessage("ready", "*");
