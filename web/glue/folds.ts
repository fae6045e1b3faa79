// Applies the filters to the editor, by decoration alone. What the cursor or an edit touches shows
// again, so no text changes unseen.

import { type EditorState, type Extension, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

import { element } from "./dom";
import { filterLines, hiddenPieces, isFiltering } from "./filters";
import { eachVisibleLine } from "./language";

export const refilter = StateEffect.define();

class Fold extends WidgetType {
  readonly #lines: number;

  constructor(lines: number) {
    super();
    this.#lines = lines;
  }

  toDOM(view: EditorView): HTMLElement {
    const fold = element("span", "fold", `${this.#lines} ${this.#lines === 1 ? "line" : "lines"} filtered out`);
    fold.title = "Click, or move the cursor in, to show them";
    fold.onclick = () => {
      view.dispatch({ selection: { anchor: view.posAtDOM(fold) + 1 } });
      view.focus();
    };
    return fold;
  }
}

function foldsOf({ doc }: EditorState): DecorationSet {
  if (!isFiltering()) return Decoration.none;
  const lines = [...doc.iterLines()];
  const kept = filterLines(lines, false);
  const folds: Range<Decoration>[] = [];
  for (let first = 0; first < lines.length; first++) {
    if (kept[first] !== undefined || !lines[first]) continue;
    let last = first;
    for (let next = first; next < lines.length && !kept[next]; next++) if (lines[next]) last = next;
    const fold = Decoration.replace({ widget: new Fold(last - first + 1) });
    folds.push(fold.range(doc.line(first + 1).from, doc.line(last + 1).to));
    first = last;
  }
  return Decoration.set(folds);
}

const folds = StateField.define<DecorationSet>({
  create: foldsOf,
  update(old, change) {
    if (change.effects.some((it) => it.is(refilter)) || change.isUserEvent("input.paste")) return foldsOf(change.state);
    let kept = old;
    const open = (filterFrom: number, filterTo: number, filter: (from: number, to: number) => boolean): void => {
      kept = kept.update({ filterFrom, filterTo, filter });
    };
    change.changes.iterChangedRanges((from, to) => open(from, to, () => false));
    kept = kept.map(change.changes);
    const head = change.selection?.main.head;
    if (head !== undefined) open(head, head, (from, to) => head <= from || to <= head);
    return kept;
  },
  provide: (field) => EditorView.decorations.from(field),
});

const GONE = Decoration.replace({});

const pieces = eachVisibleLine(
  (line, builder, { selection }) => {
    if (line.from <= selection.main.head && selection.main.head <= line.to) return;
    for (const [from, to] of hiddenPieces(line.text)) builder.add(line.from + from, line.from + to, GONE);
  },
  ({ selectionSet, transactions }) =>
    (selectionSet && isFiltering()) || transactions.some(({ effects }) => effects.some((it) => it.is(refilter))),
);

export const filtering: Extension = [folds, pieces];
