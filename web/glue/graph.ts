// Draws DOT, with panning, zooming and export. Graphviz is loaded on first use, in a worker.

import { element } from "./dom";
import { saveAs } from "./export";
import { release } from "./release";

const ZOOM_STEP = 1.25;
/** A graph is first fitted to its frame, but not so far that it cannot be read. */
const SMALLEST_FIT = 0.85;
const LARGEST_FIT = 1.35;

interface Layout {
  svg?: string;
  error?: string;
}

export class Graph {
  readonly #parent: HTMLElement;
  readonly #canvas = element("div", "canvas");
  readonly #downloads: HTMLElement[];
  #isPending = false;
  #worker: Worker | undefined;
  #dot = "";
  #svg = "";
  #selected: number | undefined;
  #scale = 1;

  constructor(parent: HTMLElement, onSelect: (node: number) => void) {
    this.#parent = parent;
    const button = (text: string, label: string, action: () => void): HTMLElement =>
      Object.assign(element("button", "of-result", text), { ariaLabel: label, title: label, onclick: action });
    const tools = [
      button("+", "Zoom in", () => this.#zoom(this.#scale * ZOOM_STEP)),
      button("−", "Zoom out", () => this.#zoom(this.#scale / ZOOM_STEP)),
      button("Fit", "Fit", () => this.#zoom(this.#fit())),
    ];
    this.#downloads = [
      button("SVG", "Download SVG", () => saveAs("graph.svg", this.#svg)),
      button("DOT", "Download DOT", () => saveAs("graph.dot", this.#dot)),
    ];
    Object.assign(this.#canvas, { tabIndex: 0, role: "img", ariaLabel: "The graph. The text below it says the same." });
    parent.append(element("div", "buttons", ...tools, ...this.#downloads), this.#canvas);
    this.#listen(onSelect);
    new ResizeObserver(() => this.#markSelection("n0")).observe(this.#canvas);
  }

  #listen(onSelect: (node: number) => void): void {
    const canvas = this.#canvas;
    canvas.addEventListener("click", ({ target }) => {
      const id = target instanceof Element ? /^n(\d+)$/.exec(target.closest(".node")?.id ?? "") : null;
      // The nodes of an earlier drawing have other numbers.
      if (id && this.#parent.ariaBusy !== "true") onSelect(Number(id[1]));
    });
    canvas.addEventListener("pointermove", ({ buttons, movementX, movementY, pointerType }) => {
      if (buttons === 1 && pointerType === "mouse") canvas.scrollBy(-movementX, -movementY);
    });
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.#zoom(this.#scale * ZOOM_STEP ** (-event.deltaY / 100));
    });
  }

  show(dot: string, selected: number | undefined, isPending: boolean): void {
    [this.#selected, this.#isPending] = [selected, isPending];
    if (dot === this.#dot) this.#markSelection();
    else this.#layOut(dot);
    this.#offerDownloads();
  }

  #offerDownloads(): void {
    for (const button of this.#downloads) button.toggleAttribute("disabled", this.#isPending || this.#parent.ariaBusy === "true");
  }

  #layOut(dot: string): void {
    this.#dot = dot;
    // As with the engine, a busy worker can only be ended.
    if (this.#parent.ariaBusy === "true") this.close();
    this.#parent.ariaBusy = "true";
    this.#worker ??= new Worker(release.graphviz);
    this.#worker.onmessage = ({ data }: MessageEvent<Layout>) => this.#draw(data);
    this.#worker.onerror = () => {
      this.close();
      this.#draw({ error: "Graphviz did not load." });
    };
    this.#worker.postMessage(dot);
  }

  close(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  #draw({ svg, error }: Layout): void {
    this.#parent.ariaBusy = "false";
    this.#svg = svg ?? "";
    this.#offerDownloads();
    if (!svg) return this.#canvas.replaceChildren(element("p", "empty", `The graph cannot be drawn. ${error}`));
    const drawing = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    // Graphviz's titles are our internal ids, and would show as tooltips.
    drawing.querySelectorAll("title").forEach((title) => title.remove());
    this.#canvas.replaceChildren(drawing);
    this.#zoom(Math.max(this.#fit(), SMALLEST_FIT));
    this.#markSelection("n0");
  }

  #fit(): number {
    const box = this.#canvas.querySelector("svg")?.viewBox.baseVal;
    const { clientWidth, clientHeight } = this.#canvas;
    return box ? Math.min((clientWidth - 16) / box.width, (clientHeight - 16) / box.height, LARGEST_FIT) : 1;
  }

  /** Keeps the middle of the frame where it is. */
  #zoom(scale: number): void {
    const drawing = this.#canvas.querySelector("svg");
    if (!drawing) return;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.#canvas;
    const ratio = scale / this.#scale;
    const centred = (start: number, size: number): number => (start + size / 2) * ratio - size / 2;
    this.#scale = scale;
    drawing.setAttribute("width", String(drawing.viewBox.baseVal.width * scale));
    drawing.setAttribute("height", String(drawing.viewBox.baseVal.height * scale));
    this.#canvas.scrollTo(centred(scrollLeft, clientWidth), centred(scrollTop, clientHeight));
  }

  /** Brings the selection into the frame, or else the node `fallback`. */
  #markSelection(fallback = "none"): void {
    const canvas = this.#canvas;
    canvas.querySelector(".selected")?.classList.remove("selected");
    const selected = canvas.querySelector(`#n${this.#selected}`);
    selected?.classList.add("selected");
    const node = (selected ?? canvas.querySelector(`#${fallback}`))?.getBoundingClientRect();
    if (!node) return;
    const frame = canvas.getBoundingClientRect();
    const overhang = (before: number, after: number): number => Math.min(before - 8, Math.max(after + 8, 0));
    canvas.scrollBy(
      overhang(node.left - frame.left, node.right - frame.right),
      overhang(node.top - frame.top, node.bottom - frame.bottom),
    );
  }
}
