// What a live example looks like.

import { element } from "../glue/dom";
import { nextToken } from "../glue/tokens";
import type { Diagnostic, Report } from "../npm/index";
import type { Job } from "./frame";

/** Longer text is shown without colours, which would slow the typing. */
const MAX_COLOURED = 50_000;

function coloured(text: string): Node {
  const pieces = new DocumentFragment();
  if (text.length > MAX_COLOURED) return new Text(text);
  for (const line of text.split(/^/m)) {
    let end = 0;
    for (let token = nextToken(line, 0); token; token = nextToken(line, end)) {
      pieces.append(line.slice(end, token.from), element("span", `tok-${token.kind}`, line.slice(token.from, token.to)));
      end = token.to;
    }
    pieces.append(line.slice(end));
  }
  return pieces;
}

function problem({ severity, message, hint, span }: Diagnostic): HTMLElement {
  const place = span ? ` line ${span.start.line}:${span.start.column}` : "";
  return element("p", severity, element("b", "", severity + place), ` ${message}`, hint ? `\n${hint}` : "");
}

function field<Tag extends "input" | "textarea">(tag: Tag, ariaLabel: string): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), { ariaLabel, spellcheck: false, autocapitalize: "off" });
}

const WAVE_SIZES = ["32", "64"];
const WAVE_FEATURES = /\s*-mattr=\+wavefrontsize\d\d,-wavefrontsize\d\d(?!\S)/g;

export class View {
  readonly root: HTMLElement;
  readonly args = field("input", "Arguments");
  readonly ir = Object.assign(field("textarea", "Input IR"), { wrap: "off" });
  readonly reset = element("button", "", "Reset");
  readonly retry = Object.assign(element("button", "retry", "Try again"), { hidden: true });
  readonly link = Object.assign(document.createElement("a"), { text: "Open in wavepass", target: "_blank" });
  /** The text area is transparent, and lies over this coloured copy. */
  readonly #backdrop = Object.assign(element("pre", ""), { ariaHidden: "true" });
  readonly #output = Object.assign(element("pre", "output", "Loading…"), { role: "group", ariaLabel: "Output", tabIndex: 0 });
  readonly #problems = Object.assign(element("div", "problems"), { role: "status" });
  readonly #sizes = WAVE_SIZES.map((value) => Object.assign(document.createElement("input"), { type: "radio", name: "wave", value }));
  readonly #switch = Object.assign(element("div", "switch", "Wave"), { role: "radiogroup", ariaLabel: "Wave size" });
  #page: HTMLIFrameElement | undefined;
  #hasResult = false;

  constructor() {
    const input = element("div", "input", element("div", "layers", this.#backdrop, this.ir));
    const pane = (title: string, body: Node): Node => element("div", "pane", element("div", "title", title), body);
    this.root = element(
      "div",
      "example",
      element("div", "bar", element("label", "", "opt", this.args), this.#switch, this.reset, this.link),
      element("div", "panes", pane("Input", input), pane("Output", this.#output)),
      this.#problems,
      this.retry,
    );
    for (const size of this.#sizes) {
      const other = WAVE_SIZES.find((it) => it !== size.value);
      // Both features, since clang's output turns one on. The event then goes on to run the example.
      size.oninput = () => (this.args.value = `${this.args.value.replace(WAVE_FEATURES, "")} -mattr=+wavefrontsize${size.value},-wavefrontsize${other}`);
      this.#switch.append(element("label", "", size, size.value));
    }
    // The page cannot see that a field of ours has the focus. mdBook would turn the page on an arrow key.
    for (const kind of ["keydown", "keypress", "keyup"]) {
      this.root.addEventListener(kind, (event) => event.stopPropagation());
    }
  }

  get job(): Job {
    return { ir: this.ir.value, args: this.args.value };
  }

  showInput(hasSwitch: boolean): void {
    const chosen = /.*\+wavefrontsize(\d\d)/.exec(this.args.value)?.[1];
    for (const size of this.#sizes) size.checked = size.value === chosen;
    this.#switch.hidden = !hasSwitch;
    this.#backdrop.replaceChildren(coloured(`${this.ir.value}\n`));
  }

  /** Shows the page at `address` in place of the output, or else the output again. */
  showPage(address: string | undefined): void {
    this.#output.hidden = Boolean(address);
    if (!address) {
      this.#page?.remove();
      this.#page = undefined;
    } else if (this.#page) {
      // Setting `src` would add a step to the reader's history.
      this.#page.contentWindow?.location.replace(address);
    } else {
      this.#page = Object.assign(document.createElement("iframe"), { src: address, title: "A view of the result" });
      this.#output.after(this.#page);
    }
  }

  /** After an error the last result stays, in grey. */
  showReport({ succeeded, output, printouts, remarks, diagnostics }: Report): void {
    const printed = printouts.map(({ text }) => text).join("");
    const remarked = remarks.map(({ message }) => `remark: ${message}\n`).join("");
    if (succeeded || !this.#hasResult) this.#output.replaceChildren(printed + remarked, coloured(output));
    this.#hasResult ||= succeeded;
    this.#output.classList.toggle("stale", !succeeded);
    // That topic is about bitcode, which no page shows.
    this.#problems.replaceChildren(...diagnostics.filter(({ topic }) => topic !== "output").map(problem));
  }
}
