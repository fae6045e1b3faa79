// The one engine of a page. It lives in a hidden frame, because a worker must come from its
// document's origin, and because a frame needs no CORS headers from the site.

import type { Report } from "../npm/index";
import { failure } from "../npm/report";
import type { Job } from "./frame";

/** A frame that did not load tells its parent nothing, so we can only stop waiting for it. */
const PATIENCE_MS = 10_000;

const NOT_LOADED = "the engine did not load";

export const didNotLoad = ({ diagnostics }: Report): boolean => diagnostics.some(({ message }) => message.startsWith(NOT_LOADED));

function openFrame(site: URL): Promise<HTMLIFrameElement> {
  const frame = document.createElement("iframe");
  // A cached copy could name an engine that the site no longer has.
  frame.src = new URL(`embed.html?${Date.now()}`, site).href;
  frame.style.setProperty("display", "none", "important");
  return new Promise<HTMLIFrameElement>((resolve, reject) => {
    frame.onload = () => setTimeout(reject, PATIENCE_MS);
    addEventListener("message", ({ source }) => {
      if (frame.contentWindow && source === frame.contentWindow) resolve(frame);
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
  #frame: Promise<HTMLIFrameElement> | undefined;

  constructor(site: URL) {
    this.#site = site;
  }

  async run(job: Job): Promise<Report> {
    const opening = (this.#frame ??= openFrame(this.#site));
    const frame = await opening.catch(() => undefined);
    const report = frame ? await this.#ask(frame, job) : failure(`${NOT_LOADED} from ${this.#site.href}`);
    // The next run tries a new frame. This one stays a while, for the jobs that wait in it.
    if (didNotLoad(report) && this.#frame === opening) {
      this.#frame = undefined;
      setTimeout(() => frame?.remove(), PATIENCE_MS);
    }
    return report;
  }

  #ask(frame: HTMLIFrameElement, job: Job): Promise<Report> {
    const { port1, port2 } = new MessageChannel();
    frame.contentWindow?.postMessage(job, this.#site.origin, [port2]);
    return new Promise((resolve) => {
      port1.onmessage = ({ data }: MessageEvent<Report>) => {
        port1.close();
        resolve(data);
      };
    });
  }
}
