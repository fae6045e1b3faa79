// Which function and which value a place in the text stands for. Rows are counted as for `Spot` in
// `web/src/selection.rs`.

import { nextToken } from "./tokens";

export type Value = [name: string, row: number];

const HEADER = /^[\s>]*(define|declare)\b[^@]*(@(?:"[^"]*"|[-\w$.]+))/;
const OUTSIDE = /^[\s>]*(}|[!@$]|attributes |declare )/;
const LABEL = /^[^\s;]/;
/** Debug records, and the later lines of an instruction, are indented further. */
const INSTRUCTION = /^ {2}[^ \]]/;

/** The function that a line defines or declares, quoted only where LLVM would quote it. */
export function nameIn(line: string): string | undefined {
  const name = HEADER.exec(line)?.[2]?.replace(/^@"([-A-Za-z._][-\w.]*)"$/, "@$1");
  return name?.includes("$") && !name.includes('"') ? `@"${name.slice(1)}"` : name;
}

/** The line that starts the function around line `index`. Lines count from 0. */
export function headerOf(lineAt: (index: number) => string, index: number): number | undefined {
  for (let at = index; at >= 0; at--) {
    const line = lineAt(at);
    if (at < index && OUTSIDE.test(line)) return undefined;
    if (HEADER.test(line)) return at;
  }
  return undefined;
}

/** The row of the argument at `column` of a function's first line. */
export function argumentAt(header: string, column: number): number | undefined {
  const names = [];
  for (let token, done = 0; (token = nextToken(header, done)); done = token.to) {
    const isName = /^\s*[,)]/.test(header.slice(token.to)) && !/[(,{]\s*$/.test(header.slice(0, token.from));
    if (token.kind === "local" && isName) names.push(token);
  }
  const index = names.findIndex(({ from, to }) => from <= column && column <= to);
  return index < 0 ? undefined : index - names.length;
}

/** The line of each row of a printed function. An entry block with no label stands at the header. */
function rowLines(lines: string[], header: number): number[] {
  const rows = LABEL.test(lines[header + 1] ?? "") ? [] : [header];
  for (let at = header + 1, line; (line = lines[at]) !== undefined && line !== "}"; at++) {
    if (LABEL.test(line) || INSTRUCTION.test(line)) rows.push(at);
  }
  return rows;
}

/** The value at a place in a printed module. */
export function valueAt(lines: string[], index: number, column: number): Value | undefined {
  const header = headerOf((at) => lines[at] ?? "", index);
  const text = lines[header ?? -1] ?? "";
  const name = text.startsWith("define ") && lines[index] && lines[index] !== "}" && nameIn(text);
  if (!name || header === undefined) return undefined;
  if (index === header) return [name, argumentAt(text, column) ?? 0];
  return [name, rowLines(lines, header).filter((line) => line <= index).length - 1];
}

export function lineOf(lines: string[], [name, row]: Value): number | undefined {
  const header = lines.findIndex((line) => line.startsWith("define ") && nameIn(line) === name);
  if (header < 0) return undefined;
  return row < 0 ? header : rowLines(lines, header)[row];
}

/** Whether an arrow key stops at this line of a printed module. */
export function isStop(line: string): boolean {
  return INSTRUCTION.test(line);
}

export function definedNames(text: string): string[] {
  return Array.from(text.matchAll(/^[ \t>]*define .*/gm), ([line]) => nameIn(line) ?? []).flat();
}
