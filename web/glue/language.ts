// LLVM IR as a CodeMirror language.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { Tag } from "@lezer/highlight";

import { nextToken, TOKEN_KINDS } from "./tokens";

// The prefix keeps our names apart from those that CodeMirror already gives a meaning.
const styles = TOKEN_KINDS.map((kind) => ({ name: `ir_${kind}`, tag: Tag.define(), kind }));

const language = StreamLanguage.define({
  name: "llvm",
  languageData: { commentTokens: { line: ";" } },
  tokenTable: Object.fromEntries(styles.map(({ name, tag }) => [name, tag])),
  token(stream): string | null {
    const token = nextToken(stream.string, stream.pos);
    if (token?.from !== stream.pos) {
      stream.pos = token?.from ?? stream.string.length;
      return null;
    }
    stream.pos = token.to;
    return `ir_${token.kind}`;
  },
});

const colours = HighlightStyle.define(styles.map(({ tag, kind }) => ({ tag, class: `tok-${kind}` })));

export const llvm: Extension = [language, syntaxHighlighting(colours)];
