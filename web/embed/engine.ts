// The one engine of a page. It lives in a hidden frame, because a worker must come from its
// document's origin, and because a frame needs no CORS headers from the site.

import type { Report } from "../npm/index";
import { failure } from "../npm/report";
import type { Job } from "./frame";

/** A frame that did not load tells its parent nothing, so we can only stop waiting for it. */
const PATIENCE_MS = 10_000;

function openFrame(site: URL): Promise<Window> {
  const frame = document.createElement("iframe");
  // A cached copy could name an engine that the site no longer has.
  frame.src = new URL(`embed.html?${Date.now()}`, site).href;
  frame.style.setProperty("display", "none", "important");
  return new Promise<Window>((resolve, reject) => {
    frame.onload = () => setTimeout(reject, PATIENCE_MS);
    addEventListener("message", ({ source }) => {
      if (frame.contentWindow && source === frame.contentWindow) resolve(frame.contentWindow);
    });
    // Outside the body, which some sites replace as the reader moves from page to page.
    document.documentElement.append(frame);
  }).catch((error: unknown) => {
    frame.remove();
    throw error;
  });
}

export class SharedEngine {
  readonly #site: URL;
  #frame: Promise<Window> | undefined;

  constructor(site: URL) {
    this.#site = site;
  }

  async run(job: Job): Promise<Report> {
    const frame = await (this.#frame ??= openFrame(this.#site)).catch(() => undefined);
    if (!frame) {
      this.#frame = undefined;
      return failure(`the engine did not load from ${this.#site.href}`);
    }
    const { port1, port2 } = new MessageChannel();
    frame.postMessage(job, this.#site.origin, [port2]);
    return new Promise((resolve) => {
      port1.onmessage = ({ data }: MessageEvent<Report>) => {
        port1.close();
        resolve(data);
      };
    });
  }
}
