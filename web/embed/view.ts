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

export class View {
  readonly root: HTMLElement;
  readonly args = field("input", "Arguments");
  readonly ir = Object.assign(field("textarea", "Input IR"), { wrap: "off" });
  readonly reset = element("button", "", "Reset");
  readonly link = Object.assign(document.createElement("a"), { text: "Open in wavepass", target: "_blank" });
  /** The text area is transparent, and lies over this coloured copy. */
  readonly #backdrop = Object.assign(element("pre", ""), { ariaHidden: "true" });
  readonly #output = Object.assign(element("pre", "output", "Loading…"), { role: "group", ariaLabel: "Output", tabIndex: 0 });
  readonly #problems = Object.assign(element("div", "problems"), { role: "status" });
  #hasResult = false;

  constructor() {
    const input = element("div", "input", element("div", "layers", this.#backdrop, this.ir));
    const pane = (title: string, body: Node): Node => element("div", "pane", element("div", "title", title), body);
    this.root = element(
      "div",
      "example",
      element("div", "bar", element("label", "", "opt", this.args), this.reset, this.link),
      element("div", "panes", pane("Input", input), pane("Output", this.#output)),
      this.#problems,
    );
    // The page cannot see that a field of ours has the focus. mdBook would turn the page on an arrow key.
    for (const kind of ["keydown", "keypress", "keyup"]) {
      this.root.addEventListener(kind, (event) => event.stopPropagation());
    }
  }

  get job(): Job {
    return { ir: this.ir.value, args: this.args.value };
  }

  showInput(): void {
    this.#backdrop.replaceChildren(coloured(`${this.ir.value}\n`));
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
