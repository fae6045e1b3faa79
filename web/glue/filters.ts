// Hides parts of the IR from the eye. What is copied or downloaded never passes through here.

import { nameIn } from "./values";

/** What each filter removes: whole lines, and pieces of a line. The names are the page's labels. */
const RULES: Record<string, { line: RegExp; piece?: string }> = {
  "Debug info": {
    line: /^(\s+#dbg_|!llvm\.dbg\.|!\d+ = (distinct )?!DI)/,
    piece: String.raw`,? !(?:dbg|DIAssignID) !\d+`,
  },
  Attributes: { line: /^(attributes #|; Function Attrs:)/, piece: String.raw` #\d+` },
  Metadata: { line: /^!/, piece: String.raw`,? ![a-zA-Z][-\w.]* !\d+` },
  Declarations: { line: /^declare / },
};

const HUNK_NAME = /^@@ .*? @@ (@.*)/;
/** The heading of a printed analysis. */
const SUBJECT = /^\w.* for function '(.*)':$/;

let rules: { line: RegExp }[] = [];
let pieces: RegExp | undefined;
let onlyFunction = "";

/** Fires `change` when the filters do. */
export const filterEvents = new EventTarget();

/** `only` is a name as the IR prints it, or empty. */
export function setFilters(kinds: string[], only: string): void {
  const chosen = kinds.flatMap((kind) => RULES[kind] ?? []);
  const patterns = chosen.flatMap(({ piece }) => piece ?? []);
  // Strings come first, so that nothing inside one is taken for a piece.
  pieces = patterns.length > 0 ? new RegExp([`("[^"]*")`, ...patterns].join("|"), "g") : undefined;
  rules = chosen;
  onlyFunction = only;
  filterEvents.dispatchEvent(new Event("change"));
}

export function isFiltering(): boolean {
  return rules.length > 0 || onlyFunction !== "";
}

export function withoutPieces(line: string): string {
  return pieces ? line.replace(pieces, "$1") : line;
}

/** The columns of what `withoutPieces` removes. */
export function hiddenPieces(line: string): [from: number, to: number][] {
  const matches = pieces ? [...line.matchAll(pieces)] : [];
  return matches.filter((match) => !match[1]).map((match) => [match.index, match.index + match[0].length]);
}

/** Each line as the filters leave it, or `undefined` if they hide it. */
export function filterLines(lines: string[], isDiff: boolean): (string | undefined)[] {
  const start = isDiff ? 1 : 0;
  let current: string | undefined;
  let wasBlank = true;
  return lines.map((whole, index) => {
    if (isDiff && whole.startsWith("@")) {
      current = HUNK_NAME.exec(whole)?.[1];
      return onlyFunction && current !== onlyFunction ? undefined : whole;
    }
    const line = whole.slice(start);
    if (onlyFunction) {
      const owner = (current = nameIn(line) ?? SUBJECT.exec(line)?.[1]?.replace(/^/, "@") ?? current);
      if (/^\s*(}|declare |define .*}\s*$)/.test(line)) current = undefined;
      if (owner !== onlyFunction) return undefined;
    }
    // The comment on a function's attributes goes with the function.
    const next = line.startsWith("; Function Attrs:") ? (lines[index + 1]?.slice(start) ?? "") : "";
    if (rules.some((rule) => rule.line.test(line) || rule.line.test(next))) return undefined;
    if (wasBlank && line === "") return undefined;
    wasBlank = line === "";
    return whole.slice(0, start) + withoutPieces(line);
  });
}
