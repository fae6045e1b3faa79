// Splits a line of arguments as a POSIX shell does, with no expansion.

const PIECE = /(\s+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)|./gs;

/** The words, or nothing if a quotation is not closed. */
export function words(line: string): string[] | undefined {
  const found: string[] = [];
  let isInWord = false;
  for (const [, space, single, double, escaped, plain] of line.matchAll(PIECE)) {
    if (escaped === "\n") continue;
    if (!space) {
      const text = single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? escaped ?? plain;
      if (text === undefined) return undefined;
      found.push((isInWord ? found.pop() : "") + text);
    }
    isInWord = !space;
  }
  return found;
}
