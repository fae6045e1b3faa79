// Colours the IR in the editor. A token never spans lines, so only the lines on screen are read.

import { EditorState, type Extension, type Line, RangeSetBuilder } from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

import { LONG_LINE, nextToken, TOKEN_KINDS } from "./tokens";

type Decorate = (line: Line, builder: RangeSetBuilder<Decoration>, state: EditorState) => void;

/** Decorates the lines on screen, anew after any update for which `isStale` holds. */
export function eachVisibleLine(decorate: Decorate, isStale: (update: ViewUpdate) => boolean): Extension {
  function build({ state, visibleRanges }: EditorView): DecorationSet {
    const builder = new RangeSetBuilder<Decoration>();
    let done = 0;
    for (const { from, to } of visibleRanges) {
      const last = state.doc.lineAt(to).number;
      for (done = Math.max(done, state.doc.lineAt(from).number - 1); done < last; ) {
        decorate(state.doc.line(++done), builder, state);
      }
    }
    return builder.finish();
  }
  return ViewPlugin.define(
    (view) => ({
      marks: build(view),
      update(update): void {
        if (update.docChanged || update.viewportChanged || isStale(update)) this.marks = build(view);
      },
    }),
    { decorations: ({ marks }) => marks },
  );
}

const MARKS = new Map(TOKEN_KINDS.map((kind) => [kind, Decoration.mark({ class: `tok-${kind}` })]));

const colour: Decorate = ({ text, from }, builder) => {
  for (let token, done = 0; done < LONG_LINE && (token = nextToken(text, done)); done = token.to) {
    const mark = MARKS.get(token.kind);
    if (mark) builder.add(from + token.from, from + token.to, mark);
  }
};

export const llvm: Extension = [
  eachVisibleLine(colour, () => false),
  EditorState.languageData.of(() => [{ commentTokens: { line: ";" } }]),
];
