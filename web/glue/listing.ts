// Read-only IR, or a diff of it. Unlike an editor it keeps all its text in the document, for the
// browser's search, for screen readers and for selecting. It stays quick by working in blocks of
// lines: only those near the screen are coloured and, in a long listing, laid out.

import { element } from "./dom";
import { filterEvents } from "./filters";
import { DIVIDER, type Emphasis, type Range, type Renumbered, rowsOf } from "./rows";
import { restoreScroll } from "./scrolls";
import { LONG_LINE, nextToken } from "./tokens";
import { isStop, lineOf, type Value, valueAt } from "./values";

/** An edit redraws the blocks that it changes, so they are small unless that makes too many. */
const BLOCK_LINES = { short: 20, long: 100 };
const SCREEN_LINES = 40;
/** Up to this many characters are laid out at once. */
const SHORT_LISTING = 400_000;
/** In pixels, as in `code.css`. */
const LINE_HEIGHT = 19;
const PADDING = 8;

interface Block {
  text: string;
  firstLine: number;
  lineCount: number;
  /** Which of its lines are marked as changed. */
  marks?: string;
}

/** What the eye should pass over on its way to the code. */
const BOILERPLATE = /^(source_filename|target |attributes #)/;

/** The lines of a diff's new side that it adds, from 0. */
function addedLines(diff: string): Set<number> {
  const added = new Set<number>();
  let line = 0;
  for (const [, sign, start] of diff.matchAll(/^(?:([ +])|@@ \S+ \+(\d+))/gm)) {
    if (start) line = Number(start) - 1;
    else if (sign === "+") added.add(line++);
    else line++;
  }
  return added;
}

const DIFF_LINES: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

/** Leaves out the line break after each block. An empty last line would not show, so none has one. */
function* blocksOf(text: string, size: number): Generator<Block> {
  for (let from = 0, firstLine = 0; from < text.length; ) {
    let end = from - 1;
    let lineCount = 0;
    do {
      end = text.indexOf("\n", end + 1);
      if (end < 0) end = text.length;
      lineCount++;
    } while (end < text.length - 1 && (lineCount < size || text[end - 1] === "\n"));
    yield { text: text.slice(from, end), firstLine, lineCount };
    from = end + 1;
    firstLine += lineCount;
  }
}

function colour(line: string, emphasis: Range[] = []): (Node | string)[] {
  if (line.length > LONG_LINE) return [line];
  const parts: (Node | string)[] = [];
  let done = 0;
  for (let token; (token = nextToken(line, done)); done = token.to) {
    const { kind, from, to } = token;
    const changed = emphasis.some((range) => range[0] < to && from < range[1]);
    if (done < from) parts.push(line.slice(done, from));
    const text = line.slice(from, to);
    parts.push(kind === "word" && !changed ? text : element(changed ? "mark" : "span", `tok-${kind}`, text));
  }
  return [...parts, line.slice(done)];
}

function colourDiff(line: string, emphasis: Range[] = []): Node {
  const sign = line.charAt(0);
  if (sign === "@") return element("span", "diff-line hunk", line);
  const ranges = emphasis.map(([from, to]): Range => [from - 1, to - 1]);
  const className = `diff-line ${DIFF_LINES[sign] ?? ""}`;
  return element("span", className, element("span", "sign", sign), ...colour(line.slice(1), ranges));
}

/** The font is monospaced, and a block's left padding is a number of its letters. */
function columnAt(block: Element, x: number): number {
  const style = getComputedStyle(block);
  const gutter = parseFloat(style.paddingLeft);
  const letter = gutter / parseFloat(style.getPropertyValue("--gutter"));
  return Math.floor((x - block.getBoundingClientRect().left - gutter) / letter);
}

export class Listing {
  readonly #parent: HTMLElement;
  readonly #isDiff: boolean;
  readonly #blocks = new WeakMap<Element, Block>();
  readonly #observer: IntersectionObserver;
  #emphasis = new Map<number, Range[]>();
  #rows = rowsOf("", false, undefined);
  #text = "";
  #lines: string[] | undefined;
  #sides: Renumbered | undefined;
  /** The first and the last line that are marked. */
  #marked: Range | undefined;
  #changed = new Set<number>();
  /** Where an output was last scrolled to its code. It stays with the code until the user moves it. */
  #codeTop = 0;
  // A block may keep its text and still change its line numbers, so none stays.
  readonly #refilter = (): void => {
    this.#observer.disconnect();
    const isAtCode = this.#isAtCode();
    this.#parent.replaceChildren();
    this.#layOut();
    this.#findCode(isAtCode);
    this.#drawMark();
  };

  constructor(parent: HTMLElement, isDiff: boolean) {
    this.#parent = parent;
    this.#isDiff = isDiff;
    parent.classList.toggle("diff", isDiff);
    this.#observer = new IntersectionObserver(
      (entries) => entries.forEach((entry) => entry.isIntersecting && this.#paint(entry.target)),
      { root: parent, rootMargin: "600px" },
    );
    filterEvents.addEventListener("change", this.#refilter);
    // An explanation that opens below must not cover the line that it is about.
    new ResizeObserver(() => this.#marked && this.#reveal(this.#drawMark())).observe(parent);
  }

  show(text: string, emphasis: Emphasis[], renumbered: [number, string][], isSplit: boolean): void {
    this.#text = text;
    this.#lines = undefined;
    this.#sides = isSplit ? new Map(renumbered) : undefined;
    this.#parent.classList.toggle("split", isSplit);
    this.#emphasis = new Map();
    for (const [line, from, to] of emphasis) {
      this.#emphasis.set(line, [...(this.#emphasis.get(line) ?? []), [from, to]]);
    }
    this.#layOut();
    restoreScroll(this.#parent, this.#parent.dataset.testid ?? "", String(text.length));
  }

  /** Shows a module from its first function on, with the lines marked that `diff` adds. */
  showOutput(text: string, diff: string): void {
    const isAtCode = this.#isAtCode();
    const before = this.#parent.scrollTop;
    this.#changed = addedLines(diff);
    this.#parent.classList.add("module");
    this.show(text, [], [], false);
    this.#findCode(isAtCode && (before > 0 || this.#parent.scrollTop === 0));
  }

  #isAtCode(): boolean {
    return Math.abs(this.#parent.scrollTop - this.#codeTop) < 1;
  }

  #findCode(scrolls: boolean): void {
    if (!this.#parent.classList.contains("module")) return;
    const head = this.#text.slice(0, this.#text.indexOf("\ndefine ") + 1);
    const row = this.#rows.rowFrom(head.split("\n").length - 1);
    this.#codeTop = row && row * LINE_HEIGHT + PADDING;
    this.#parent.style.setProperty("--code-top", `${this.#codeTop}px`);
    if (scrolls) this.#parent.scrollTop = this.#codeTop;
  }

  /** Lets the user pick a value of a printed module, or none: by a click, or by Enter and the arrows. */
  offerValues(onPick: (name?: string, row?: number) => void): void {
    const parent = this.#parent;
    const pick = (line: number, column: number): void => {
      const [name, row] = valueAt(this.#split(), line, column) ?? [];
      onPick(name, row);
    };
    parent.addEventListener("click", ({ target, clientX, clientY }) => {
      const block = target instanceof Element && target.closest(".block");
      if (!block || getSelection()?.type === "Range") return;
      const row = Math.floor((clientY - parent.getBoundingClientRect().top + parent.scrollTop - PADDING) / LINE_HEIGHT);
      pick(this.#rows.sources(row)[0] ?? -1, columnAt(block, clientX));
    });
    parent.addEventListener("keydown", (event) => {
      const marked = this.#marked && this.#rows.rowFrom(this.#marked[0]);
      if (event.key === "Escape") return onPick();
      const step = marked === undefined ? { Enter: 1 }[event.key] : { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      const lines = this.#split();
      for (let row = marked ?? Math.floor(parent.scrollTop / LINE_HEIGHT) - 1; ; ) {
        const line = this.#rows.sources((row += step))[0] ?? -1;
        const text = lines[line];
        if (text === undefined) return;
        if (isStop(text) && (!this.#marked || line !== this.#marked[0])) return pick(line, 0);
      }
    });
  }

  markValue(...value: Value): void {
    const line = lineOf(this.#split(), value);
    this.mark(line, line);
  }

  /** Marks lines, counted from 0, and scrolls to the last if they were not marked before. */
  mark(first: number | undefined, last = first ?? 0): void {
    const isNew = this.#marked?.[0] !== first || this.#marked?.[1] !== last;
    if (first === undefined && !this.#marked) return;
    this.#marked = first === undefined ? undefined : [first, last];
    const bottom = this.#drawMark();
    if (isNew && first !== undefined) this.#reveal(bottom);
  }

  #reveal(bottom: number): void {
    const { scrollTop, clientHeight } = this.#parent;
    const margin = 2 * LINE_HEIGHT;
    this.#parent.scrollTop = Math.min(Math.max(scrollTop, bottom + margin - clientHeight), bottom - LINE_HEIGHT);
  }

  /** The mark is the listing's background, so it needs no line to be laid out. Returns its lower edge. */
  #drawMark(): number {
    const [first, last] = this.#marked ?? [0, -1];
    const top = this.#rows.rowFrom(first) * LINE_HEIGHT + PADDING;
    const bottom = this.#rows.rowFrom(last + 1) * LINE_HEIGHT + PADDING;
    this.#parent.style.backgroundPositionY = `${top}px`;
    this.#parent.style.backgroundSize = `100% ${bottom - top}px`;
    return bottom;
  }

  #split(): string[] {
    return (this.#lines ??= this.#text.split("\n"));
  }

  #layOut(): void {
    this.#rows = rowsOf(this.#text, this.#isDiff, this.#sides);
    const { text } = this.#rows;
    // Blocks that have not changed stay, and with them the scroll position and their colours.
    const nodes = [...this.#parent.children];
    const { scrollTop, scrollHeight } = this.#parent;
    const blockOnScreen = Math.floor((nodes.length * scrollTop) / (scrollHeight || 1));
    const isLong = text.length > SHORT_LISTING;
    const size = isLong ? BLOCK_LINES.long : BLOCK_LINES.short;
    let count = 0;
    for (const block of blocksOf(text, size)) {
      const old = nodes[count++];
      const before = old && this.#blocks.get(old);
      block.marks = this.#marksOf(block);
      if (before?.text === block.text && before.firstLine === block.firstLine && before.marks === block.marks) continue;
      const node = this.#create(block);
      if (old) {
        this.#observer.unobserve(old);
        old.replaceWith(node);
      } else {
        this.#parent.append(node);
      }
      // Colouring what is on screen at once spares a flash of plain text at every edit.
      const linesDown = (count - 1 - blockOnScreen) * size;
      if (-size <= linesDown && linesDown < SCREEN_LINES + size) this.#paint(node);
    }
    for (const old of nodes.slice(count)) {
      this.#observer.unobserve(old);
      old.remove();
    }
    this.#parent.classList.toggle("long", isLong);
  }

  #isChanged(row: number): boolean {
    return this.#changed.has(this.#rows.sources(row)[0] ?? -1);
  }

  #marksOf({ firstLine, lineCount }: Block): string {
    return this.#changed.size === 0 ? "" : Array.from({ length: lineCount }, (_, index) => Number(this.#isChanged(firstLine + index))).join("");
  }

  close(): void {
    this.#observer.disconnect();
    filterEvents.removeEventListener("change", this.#refilter);
  }

  #create(block: Block): HTMLElement {
    // The block's edge shows the line break; the hidden one is for whoever reads the text.
    const node = element("div", "block", element("span", "", block.text), element("span", "break", "\n"));
    node.style.setProperty("--lines", String(block.lineCount));
    this.#blocks.set(node, block);
    this.#observer.observe(node);
    return node;
  }

  #paint(node: Element): void {
    const block = this.#blocks.get(node);
    if (!block) return;
    this.#observer.unobserve(node);
    const lines = block.text.split("\n");
    const painted = document.createElement("span");
    lines.forEach((line, index) => {
      if (index > 0) painted.append("\n");
      const row = block.firstLine + index;
      painted.append(...(this.#isDiff ? this.#diffRow(line, row) : this.#plainRow(line, row)));
    });
    node.firstChild?.replaceWith(painted);
    const numbers = lines.map((_, index) => (this.#rows.sources(block.firstLine + index)[0] ?? 0) + 1);
    node.setAttribute("data-numbers", numbers.join("\n"));
  }

  #plainRow(text: string, row: number): (Node | string)[] {
    const parts = BOILERPLATE.test(text) ? [element("span", "tok-comment", text)] : colour(text);
    return this.#isChanged(row) ? [element("span", "changed", ...parts)] : parts;
  }

  #diffRow(text: string, row: number): Node[] {
    const halves = text.split(DIVIDER);
    const cells = this.#rows.sources(row).map((line, half) => {
      return colourDiff(halves[half] ?? "", this.#rows.isWhole(line) ? this.#emphasis.get(line) : []);
    });
    return cells.length > 1 ? [element("span", "diff-row", ...cells)] : cells;
  }
}
