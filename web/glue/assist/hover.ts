// Explains the word under the pointer, or under the cursor on F1.

import { type Extension, StateEffect, StateField, type Text } from "@codemirror/state";
import { type EditorView, hoverTooltip, keymap, showTooltip, type Tooltip } from "@codemirror/view";

import { element } from "../dom";
import { describeAddressSpace, describeIntrinsic, describeWord } from "./glossary";
import { definitionOf, type Word, wordAt } from "./symbols";

const MAX_CODE = 400;
/** The triple stands among the first lines. */
const HEADER = 4000;

interface Help {
  code?: string;
  text?: string;
}

/** An intrinsic needs no declaration. Its call then tells its signature. */
function signatureFromCall(line: string, column: number): string | undefined {
  const result = /\bcall\s+(.*)$/.exec(line.slice(0, column))?.[1];
  const call = /^(.*?\(.*\))/.exec(line.slice(column))?.[1];
  const withoutValues = call?.replace(/ (?:[%@!][-\w$.]+|-?\d[\w.+-]*|true|false|null|undef|poison)(?=[,)])/g, "");
  return result && withoutValues && `declare ${result}${withoutValues}`;
}

function explain(doc: Text, word: Word): Help {
  const line = doc.lineAt(word.from);
  const column = word.from - line.from;
  const space = /addrspace\((\d+)\)/g;
  for (const { index, 0: all, 1: number } of line.text.matchAll(space)) {
    if (index <= column && column < index + all.length) {
      return { text: describeAddressSpace(/target triple = "(.*?)"/.exec(doc.sliceString(0, HEADER))?.[1], Number(number)) };
    }
  }
  const definition = definitionOf(doc, word);
  const code = definition && doc.line(definition.line).text.trim();
  if (word.text.startsWith("@llvm.")) {
    return { code: code ?? signatureFromCall(line.text, column), text: describeIntrinsic(word.text.slice(6)) };
  }
  return { code: definition?.line === line.number ? undefined : code, text: describeWord(word.text) };
}

function helpAt(view: EditorView, position: number): Tooltip | null {
  const word = wordAt(view.state.doc, position);
  const { code, text } = word ? explain(view.state.doc, word) : {};
  if (!word || !(code ?? text)) return null;
  const dom = element("div", "help");
  if (code) dom.append(element("code", "", code.length > MAX_CODE ? `${code.slice(0, MAX_CODE)}…` : code));
  if (text) dom.append(element("p", "", text));
  dom.role = "status";
  return { pos: word.from, end: word.to, above: true, create: () => ({ dom }) };
}

const ask = StateEffect.define<Tooltip | null>();

/** Help that was asked for with the keyboard. It stays until the cursor moves. */
const asked = StateField.define<Tooltip | null>({
  create: () => null,
  update(shown, { docChanged, selection, effects }) {
    const effect = effects.find((effect) => effect.is(ask));
    return effect ? (effect.value as Tooltip | null) : docChanged || selection ? null : shown;
  },
  provide: (field) => showTooltip.from(field),
});

function show(view: EditorView, help: Tooltip | null): boolean {
  const changes = Boolean(help ?? view.state.field(asked));
  view.dispatch({ effects: ask.of(help) });
  return changes;
}

export const hoverHelp: Extension = [
  asked,
  hoverTooltip(helpAt),
  keymap.of([
    { key: "F1", run: (view) => show(view, helpAt(view, view.state.selection.main.head)) },
    { key: "Escape", run: (view) => show(view, null) },
  ]),
];
