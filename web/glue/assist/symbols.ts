// Where a name of the IR is defined and used. It reads the text, so it works while that is invalid.

import type { Text } from "@codemirror/state";

import { nextToken, type TokenKind } from "../tokens";

export interface Word {
  kind: TokenKind;
  text: string;
  from: number;
  to: number;
}

export interface Mention extends Word {
  line: number;
  defines: boolean;
}

function* wordsOf(line: string, start: number): Generator<Word> {
  for (let token, done = 0; (token = nextToken(line, done)); done = token.to) {
    yield { kind: token.kind, text: line.slice(token.from, token.to), from: start + token.from, to: start + token.to };
  }
}

export function wordAt(doc: Text, position: number): Word | undefined {
  const line = doc.lineAt(position);
  let before: Word | undefined;
  for (const word of wordsOf(line.text, line.from)) {
    if (word.to > position) return word.from <= position ? word : before;
    if (word.to === position) before = word;
  }
  return before;
}

/** `%x`, `@f`, `#0` or `!1`, the same for a label and for a name in needless quotes. */
function symbolOf({ kind, text }: Word): string | undefined {
  if (kind === "label") return symbolOf({ kind: "local", text: `%${text.slice(0, -1)}`, from: 0, to: 0 });
  const isSymbol = kind === "local" || kind === "global" || /^[#!]\d+$/.test(text);
  return isSymbol ? text.replace(/^(.)"([-A-Za-z$._][-\w$.]*)"$/, "$1$2") : undefined;
}

const DEFINES = /^\s*define\b/;
const ENDS_BODY = /^\s*}/;

/** The first and last line of the function around `line`. */
function functionAround(doc: Text, line: number): [number, number] | undefined {
  let first = line;
  while (!DEFINES.test(doc.line(first).text)) {
    if (--first < 1 || ENDS_BODY.test(doc.line(first).text)) return undefined;
  }
  let last = line;
  while (last < doc.lines && !ENDS_BODY.test(doc.line(last).text)) last++;
  return [first, last];
}

function isDefinition(word: Word, line: string, column: number): boolean {
  const [before, after] = [line.slice(0, column), line.slice(column + word.text.length)];
  if (word.kind === "label" || (/^\s*(attributes\s+)?$/.test(before) && /^\s*=/.test(after))) return true;
  if (word.kind === "global") return /^\s*(define|declare)\b[^@]*$/.test(before);
  // A parameter's name follows its type, where the name of a type follows a bracket or a comma.
  return word.kind === "local" && DEFINES.test(line) && /^\s*[,)]/.test(after) && !/[(,]\s*$/.test(before);
}

function* search(doc: Text, symbol: string, [first, last]: [number, number]): Generator<Mention> {
  const bare = symbol.slice(1);
  let [line, start] = [first, doc.line(first).from];
  for (const text of doc.iterLines(first, last + 1)) {
    for (const word of text.includes(bare) ? wordsOf(text, start) : []) {
      if (symbolOf(word) === symbol) yield { ...word, line, defines: isDefinition(word, text, word.from - start) };
    }
    line++;
    start += text.length + 1;
  }
}

function firstDefinition(mentions: Iterable<Mention>): Mention | undefined {
  for (const mention of mentions) if (mention.defines) return mention;
  return undefined;
}

/** Every mention of what `word` names, in order. None if it is not a name. */
export function mentionsOf(doc: Text, word: Word): Iterable<Mention> {
  const symbol = symbolOf(word);
  if (!symbol) return [];
  const body = symbol.startsWith("%") ? functionAround(doc, doc.lineAt(word.from).number) : undefined;
  if (body && firstDefinition(search(doc, symbol, body))) return search(doc, symbol, body);
  // What the function does not define is a type, or else its unnamed entry block.
  const everywhere: [number, number] = [1, doc.lines];
  const outer = body && firstDefinition(search(doc, symbol, everywhere));
  return search(doc, symbol, body && (!outer || functionAround(doc, outer.line)) ? body : everywhere);
}

export function definitionOf(doc: Text, word: Word): Mention | undefined {
  return firstDefinition(mentionsOf(doc, word));
}
