// The marks beside FileCheck's lines in the editor.

import { type Extension, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { gutter, GutterMarker } from "@codemirror/view";

import { element } from "./dom";

export type Verdict = [line: number, status: string, sign: string, detail: string];

export const setVerdicts = StateEffect.define<Verdict[]>();

class Sign extends GutterMarker {
  readonly #verdict: Verdict;

  constructor(verdict: Verdict) {
    super();
    this.#verdict = verdict;
  }

  override toDOM(): Node {
    const [, status, sign, title] = this.#verdict;
    return Object.assign(element("span", `verdict ${status}`, sign), { title });
  }
}

const signs = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(old, { effects, changes, newDoc }) {
    const given = effects.find((effect) => effect.is(setVerdicts))?.value as Verdict[] | undefined;
    const inText = given?.filter(([line]) => line <= newDoc.lines);
    return inText ? RangeSet.of(inText.map((it) => new Sign(it).range(newDoc.line(it[0]).from)), true) : old.map(changes);
  },
});

/** A click on a mark moves the cursor to its line, and then calls `onClick`. */
export function verdicts(onClick: () => void): Extension {
  return [
    signs,
    gutter({
      markers: (view) => view.state.field(signs),
      domEventHandlers: {
        click(view, line, { target }) {
          if (!(target instanceof Element && target.matches(".verdict"))) return false;
          view.dispatch({ selection: { anchor: line.from } });
          onClick();
          return true;
        },
      },
    }),
  ];
}
