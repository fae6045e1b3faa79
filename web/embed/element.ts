// `<wavepass-example args="...">`: makes the block of IR inside it live, once it is scrolled to.

import { didNotLoad, SharedEngine } from "./engine";
import type { Job } from "./frame";
import { View } from "./view";

/** `style.css`, set by `web/build/site.ts`. */
declare const STYLE: string;

const NAME = "wavepass-example";

// A module script is never the current one.
const script = (document.currentScript ?? document.querySelector("script[src*='embed.js']")) as HTMLScriptElement;
const site = new URL(".", script.src);
const base = new URL(script.dataset.base ?? site, document.baseURI);
const engine = new SharedEngine(site);
const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLE);

/** The plain form of a link: it is followed, and not posted, so it needs no compression. */
function fragmentOf({ ir, args }: Job, view: string | undefined): string {
  return `#${new URLSearchParams({ ir, args, ...(view && { view }) }).toString().replaceAll("+", "%20")}`;
}

class Example extends HTMLElement {
  static readonly observedAttributes = ["args", "view", "wave-switch"];

  readonly #shadow = this.attachShadow({ mode: "open" });
  readonly #sight = new IntersectionObserver((entries) => {
    if (entries.some(({ isIntersecting }) => isIntersecting)) this.#start();
  });
  #view: View | undefined;
  #isRunning = false;
  #isOutdated = false;

  constructor() {
    super();
    this.#shadow.adoptedStyleSheets = [sheet];
    this.#shadow.append(document.createElement("slot"));
  }

  connectedCallback(): void {
    if (!this.#view) this.#sight.observe(this);
  }

  disconnectedCallback(): void {
    this.#sight.disconnect();
  }

  attributeChangedCallback(name: string): void {
    if (!this.#view) return;
    if (name === "args") this.#view.args.value = this.#written().args;
    void this.#update(this.#view);
  }

  /** The view of the page that stands in place of the output. */
  get #tab(): string | undefined {
    return this.getAttribute("view")?.toLowerCase().replace(/^output$/, "") || undefined;
  }

  /** The example as its author wrote it. */
  #written(): Job {
    const block = this.querySelector("pre code") ?? this.querySelector("pre") ?? this;
    const ir = block.textContent.replace(/\r\n?/g, "\n").replace(/^\s*\n/, "").trimEnd();
    return { ir, args: (this.getAttribute("args") ?? "").replace(/\s*\n\s*/g, " ") };
  }

  #start(): void {
    this.#sight.disconnect();
    const view = (this.#view = new View());
    const reset = (): void => {
      ({ ir: view.ir.value, args: view.args.value } = this.#written());
      void this.#update(view);
    };
    view.reset.onclick = () => {
      reset();
      view.args.focus();
    };
    view.retry.onclick = () => {
      view.args.focus();
      void this.#update(view);
    };
    view.root.oninput = () => void this.#update(view);
    this.#shadow.replaceChildren(view.root);
    reset();
  }

  /** Has at most one job in the shared queue, so typing here cannot hold up the other examples. */
  async #update(view: View): Promise<void> {
    const [job, written] = [view.job, this.#written()];
    view.showInput(this.hasAttribute("wave-switch"));
    view.link.href = new URL(fragmentOf(job, this.#tab), base).href;
    view.reset.hidden = job.ir === written.ir && job.args === written.args;
    this.#isOutdated = true;
    if (this.#isRunning) return;
    this.#isRunning = true;
    while (this.#isOutdated) {
      this.#isOutdated = false;
      const latest = view.job;
      const report = await engine.run(latest);
      view.showReport(report);
      view.retry.hidden = !didNotLoad(report);
      // The page itself draws the other views, in a frame.
      if (report.succeeded) view.showPage(this.#tab && new URL(`?embedded${fragmentOf(latest, this.#tab)}`, site).href);
    }
    this.#isRunning = false;
  }
}

function define(): void {
  if (!customElements.get(NAME)) customElements.define(NAME, Example);
}

// Until the document is parsed, an element may hold only the start of its IR.
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", define);
else define();
