// Hides parts of printed IR from the eye. What is copied or downloaded never passes through here.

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

const DEFINED_NAME = /^define .*?(@(?:"[^"]*"|[^(]*))/;
const HUNK_NAME = /^@@ .*? @@ (@.*)/;

let hidden: string[] = [];
let onlyFunction = "";

/** Fires `change` when the filters do. */
export const filterEvents = new EventTarget();

export function setFilters(kinds: string[], only: string): void {
  hidden = kinds;
  onlyFunction = only.trim().replace(/^@?(?=.)/, "@");
  filterEvents.dispatchEvent(new Event("change"));
}

export function isFiltering(): boolean {
  return hidden.length > 0 || onlyFunction !== "";
}

/** Each line as the filters leave it, or `undefined` if they hide it. */
export function filterLines(lines: string[], isDiff: boolean): (string | undefined)[] {
  const rules = hidden.flatMap((kind) => RULES[kind] ?? []);
  // Strings come first, so that nothing inside one is taken for a piece.
  const pieces = new RegExp([`("[^"]*")`, ...rules.flatMap(({ piece }) => piece ?? [])].join("|"), "g");
  const start = isDiff ? 1 : 0;
  let current: string | undefined;
  let wasBlank = true;
  return lines.map((whole, index) => {
    if (isDiff && whole.startsWith("@")) {
      current = HUNK_NAME.exec(whole)?.[1];
      return onlyFunction && current !== onlyFunction ? undefined : whole;
    }
    const line = whole.slice(start);
    const owner = (current = DEFINED_NAME.exec(line)?.[1] ?? current);
    if (line === "}") current = undefined;
    // The comment on a function's attributes goes with the function.
    const next = line.startsWith("; Function Attrs:") ? (lines[index + 1]?.slice(start) ?? "") : "";
    if (onlyFunction && owner !== onlyFunction) return undefined;
    if (rules.some((rule) => rule.line.test(line) || rule.line.test(next))) return undefined;
    if (wasBlank && line === "") return undefined;
    wasBlank = line === "";
    return whole.slice(0, start) + line.replace(pieces, "$1");
  });
}
