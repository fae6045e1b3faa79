// Go to definition, and the list of uses.

import { type EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { EditorView, keymap, type Panel, showPanel } from "@codemirror/view";

import { element } from "../dom";
import { definitionOf, type Mention, mentionsOf, type Word, wordAt } from "./symbols";

/** Listing more would help no one, and would hold up the page. */
const MAX_LISTED = 500;
const MAX_LINE = 200;

function select(view: EditorView, { from, to }: Word): void {
  view.dispatch({ selection: { anchor: to, head: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
  view.focus();
}

function goToDefinition(view: EditorView, position: number): boolean {
  const word = wordAt(view.state.doc, position);
  const definition = word && definitionOf(view.state.doc, word);
  if (definition) select(view, definition);
  return Boolean(definition);
}

const listUses = StateEffect.define<Word | null>();

function close(view: EditorView): boolean {
  if (!view.state.field(listed)) return false;
  view.dispatch({ effects: listUses.of(null) });
  view.focus();
  return true;
}

function entry(view: EditorView, use: Mention): HTMLElement {
  const code = element("code", "", view.state.doc.line(use.line).text.trim().slice(0, MAX_LINE));
  const button = element("button", "", element("span", "line", String(use.line)), " ", code);
  button.onclick = () => select(view, use);
  return element("li", "", button);
}

function usesPanel(view: EditorView, word: Word): Panel {
  const uses = [...mentionsOf(view.state.doc, word)].filter((mention) => !mention.defines);
  const shown = uses.length > MAX_LISTED ? `, of which the first ${MAX_LISTED} are listed` : "";
  const title = `${word.text.replace(/:$/, "")} has ${uses.length} ${uses.length === 1 ? "use" : "uses"}${shown}`;
  const closer = element("button", "", "Close");
  closer.onclick = () => close(view);
  const list = element("ul", "", ...uses.slice(0, MAX_LISTED).map((use) => entry(view, use)));
  const dom = element("section", "uses", element("div", "title", element("span", "", title), closer), list);
  dom.ariaLabel = "Uses";
  dom.onkeydown = (event) => event.key === "Escape" && close(view) ? false : undefined;
  return { dom, mount: () => (list.querySelector("button") ?? closer).focus() };
}

/** The name whose uses are listed. An edit moves them, so it closes the list. */
const listed: StateField<Word | null> = StateField.define<Word | null>({
  create: () => null,
  update(word, { docChanged, effects }) {
    const asked = effects.find((effect) => effect.is(listUses));
    return asked ? (asked.value as Word | null) : docChanged ? null : word;
  },
  provide: (field) => showPanel.from(field, (word) => word && ((view) => usesPanel(view, word))),
});

function nameAt(state: EditorState, position: number): Word | undefined {
  const word = wordAt(state.doc, position);
  return word && !mentionsOf(state.doc, word)[Symbol.iterator]().next().done ? word : undefined;
}

function findUses(view: EditorView, position: number): boolean {
  const word = nameAt(view.state, position);
  if (word) view.dispatch({ effects: listUses.of(word) });
  return Boolean(word);
}

const atCursor = (command: typeof findUses) => (view: EditorView) => command(view, view.state.selection.main.head);

export const navigation: Extension = [
  listed,
  keymap.of([
    { key: "F12", run: atCursor(goToDefinition), shift: atCursor(findUses) },
    { key: "Escape", run: close },
  ]),
  EditorView.domEventHandlers({
    mousedown(event, view) {
      const position = event.ctrlKey || event.metaKey ? view.posAtCoords(event) : null;
      return position !== null && (event.shiftKey ? findUses : goToDefinition)(view, position);
    },
  }),
];
