// The input editor.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic as Mark, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Extension, type Text } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
  type ViewUpdate,
} from "@codemirror/view";

import { hoverHelp } from "./assist/hover";
import { navigation } from "./assist/navigation";
import type { Draft } from "./drafts";
import { filterEvents } from "./filters";
import { filtering, refilter } from "./folds";
import { llvm } from "./language";
import { argumentAt, headerOf, nameIn } from "./values";
import { setVerdicts, type Verdict, verdicts } from "./verdicts";

// These three mirror `wavepass-api`.
interface Position {
  line: number;
  utf16Column: number;
}
interface Span {
  start: Position;
  end: Position;
}
interface Diagnostic {
  severity: "error" | "warning" | "note";
  message: string;
  hint?: string;
  span?: Span;
}

const FEATURES: Extension = [
  lintGutter(),
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  highlightSelectionMatches(),
  drawSelection(),
  bracketMatching(),
  history(),
  navigation,
  hoverHelp,
  search({ top: true }),
  placeholder("Paste LLVM IR, or drop a file here."),
  keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
  EditorView.contentAttributes.of({ "aria-label": "Input IR", tabindex: "0" }),
  // The page opens a dropped file; CodeMirror would insert it at the pointer.
  EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
  llvm,
  filtering,
];

/** On a move of the cursor that the page asked for, and so need not hear of. */
const byPage = Annotation.define<boolean>();

/** Lines count from 1. */
interface Listener {
  moved: (line: number, inFunction?: string, argument?: number) => void;
  pasted: (firstLine: number, lastLine: number) => void;
  clickedCheck: () => void;
}

/** Clamped, since the text may have changed while the engine ran. */
function offsetOf(text: Text, { line, utf16Column }: Position): number {
  if (line > text.lines) return text.length;
  const { from, to } = text.line(Math.max(line, 1));
  return Math.min(from + utf16Column, to);
}

/** Reporting a change copies the text, so one longer than this waits for a pause in the typing. */
const SHORT_TEXT = 50_000;

function pauseInMs(text: Text): number {
  return Math.min(text.length / 5000, 600);
}

export class Editor {
  readonly #view: EditorView;
  readonly #onChange: (text: string) => void;
  #listener: Listener | undefined;
  #timer: number | undefined;

  constructor(parent: HTMLElement, onChange: (text: string) => void) {
    this.#view = new EditorView({ parent });
    this.#onChange = onChange;
    this.#view.contentDOM.addEventListener("blur", () => this.#flush());
    filterEvents.addEventListener("change", () => this.#view.dispatch({ effects: refilter.of(null) }));
  }

  listen(moved: Listener["moved"], pasted: Listener["pasted"], clickedCheck: Listener["clickedCheck"]): void {
    this.#listener = { moved, pasted, clickedCheck };
  }

  #tell({ transactions, changes, selectionSet, startState, state: { doc, selection } }: ViewUpdate): void {
    if (!selectionSet || transactions.some((it) => it.annotation(byPage))) return;
    const { number, from, text } = doc.lineAt(selection.main.head);
    const isSameLine = startState.doc.lineAt(startState.selection.main.head).number === number;
    // Typing along a line selects nothing new, and need not have the page drawn again.
    if (isSameLine && transactions.some((it) => it.isUserEvent("input.type") || it.isUserEvent("delete"))) return;
    const header = headerOf((index) => doc.line(index + 1).text, number - 1);
    const name = header === undefined ? undefined : nameIn(doc.line(header + 1).text);
    const argument = header === number - 1 ? argumentAt(text, selection.main.head - from) : undefined;
    // The page may answer at once, and the editor takes no orders during an update.
    queueMicrotask(() => {
      this.#listener?.moved(number, name, argument);
      if (!transactions.some((it) => it.isUserEvent("input.paste"))) return;
      this.#flush();
      changes.iterChangedRanges((_, __, from, to) => this.#listener?.pasted(doc.lineAt(from).number, doc.lineAt(to).number));
    });
  }

  /** Shows another document, with an undo history of its own. */
  open(draft: Draft): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const listener = EditorView.updateListener.of(({ docChanged, changes, state }) => {
      if (!docChanged) return;
      draft.edit(changes, state.doc);
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#flush(), pauseInMs(state.doc));
      if (state.doc.length <= SHORT_TEXT) queueMicrotask(() => this.#flush());
    });
    const checks = verdicts(() => queueMicrotask(() => this.#listener?.clickedCheck()));
    const teller = EditorView.updateListener.of((update) => this.#tell(update));
    this.#view.setState(EditorState.create({ doc: draft.text, extensions: [FEATURES, checks, listener, teller] }));
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  #flush(): void {
    if (this.#timer === undefined) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#onChange(this.#view.state.doc.toString());
  }

  mark(diagnostics: Diagnostic[]): void {
    const { state } = this.#view;
    const marks = diagnostics.flatMap(({ severity, message, hint, span }): Mark[] => {
      if (!span) return [];
      const from = offsetOf(state.doc, span.start);
      const to = Math.max(from, offsetOf(state.doc, span.end));
      const text = hint ? `${message}\n${hint}` : message;
      return [{ from, to, message: text, severity: severity === "note" ? "info" : severity }];
    });
    this.#view.dispatch(setDiagnostics(state, marks));
  }

  /** Takes an attribute without a value off every function, as an edit that can be undone. */
  removeAttribute(name: string): void {
    const places = /attributes #\d.*|define .*|; Function Attrs:.*/g;
    const stringOrAttribute = new RegExp(`"[^"]*"|\\s${name}\\b`, "g");
    const changes = [...this.#view.state.doc.toString().matchAll(places)].flatMap((place) =>
      [...place[0].matchAll(stringOrAttribute)]
        .filter(([text]) => !text.startsWith('"'))
        .map(({ 0: text, index }) => ({ from: place.index + index, to: place.index + index + text.length })),
    );
    this.#view.dispatch({ changes });
    this.#view.focus();
  }

  markChecks(given: Verdict[]): void {
    this.#view.dispatch({ effects: setVerdicts.of(given) });
  }

  reveal(position: Position, takesFocus: boolean): void {
    const anchor = offsetOf(this.#view.state.doc, position);
    // Without the focus it scrolls only itself, since on a phone the page would scroll away.
    const { scrollDOM } = this.#view;
    const effects = takesFocus ? EditorView.scrollIntoView(anchor, { y: "center" }) : [];
    this.#view.dispatch({ selection: { anchor }, effects, annotations: byPage.of(true) });
    if (takesFocus) return this.#view.focus();
    const top = this.#view.lineBlockAt(anchor).top - scrollDOM.scrollTop;
    if (top < 0 || top > scrollDOM.clientHeight - 40) scrollDOM.scrollTop += top - scrollDOM.clientHeight / 2;
  }
}
