// Turns the text of a listing into the rows that show: filtered, and paired for side by side.

import { filterLines, isFiltering, withoutPieces } from "./filters";

/** A line from 0, and a range of UTF-16 columns in it. */
export type Emphasis = [line: number, from: number, to: number];
export type Range = [from: number, to: number];
/** The old text of each unchanged line of a diff that had other numbers. */
export type Renumbered = Map<number, string>;

/** Stands between the two halves of a row. Printed IR has no control characters. */
export const DIVIDER = "\x1f";

export interface Rows {
  text: string;
  /** The line that a row shows, or the left and the right one; -1 for none. */
  sources: (row: number) => number[];
  /** The first row that shows this line or a later one. */
  rowFrom: (line: number) => number;
  /** Whether the filters left this line whole, so that its columns still hold. */
  isWhole: (line: number) => boolean;
}

/** With `sides`, a diff is side by side. */
export function rowsOf(text: string, isDiff: boolean, sides: Renumbered | undefined): Rows {
  if (!isFiltering() && !sides) return { text, sources: (row) => [row], rowFrom: (line) => line, isWhole: () => true };
  const all = text.replace(/\n$/, "").split("\n");
  const lines = isFiltering() ? filterLines(all, isDiff) : all;
  const kept = [...lines.keys()].filter((line) => lines[line] !== undefined);
  const rows = sides ? pair(kept, all) : kept.map((line) => [line]);
  const cell = (line: number, half: number): string => {
    const old = half === 0 ? sides?.get(line) : undefined;
    return old === undefined ? (lines[line] ?? "") : ` ${withoutPieces(old)}`;
  };
  return {
    text: rows.map((row) => row.map(cell).join(DIVIDER) + "\n").join(""),
    sources: (row) => rows[row] ?? [],
    rowFrom: (line) => kept.filter((it) => it < line).length,
    isWhole: (line) => lines[line] === all[line],
  };
}

/** Puts each run of added lines beside the removed ones before it. */
function pair(kept: number[], lines: string[]): number[][] {
  const rows: number[][] = [];
  let unpaired = 0;
  for (const line of kept) {
    const sign = lines[line]?.charAt(0);
    const open = rows[unpaired];
    if (sign === "+" && open) {
      open[1] = line;
      unpaired++;
    } else if (sign === "-") {
      rows.push([line, -1]);
    } else {
      unpaired = rows.push(sign === "@" ? [line] : [sign === "+" ? -1 : line, line]);
    }
  }
  return rows;
}
