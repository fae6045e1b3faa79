// Puts similar functions side by side, since gzip finds a repeat only within the last 32 kB.

import type { Func } from "./binary";

const WINDOW_BYTES = 24_000;
const PHRASE_BYTES = 6;
/** A phrase that more functions share is in any window anyway. */
const MAX_SHARERS = 60;

interface Candidate {
  func: Func;
  /** The phrases that it shares with others. */
  phrases: Phrase[];
  /** How many of them the window holds, and what each counts for. */
  matches: number;
  weight: number;
}

interface Phrase {
  sharers: Candidate[];
  inWindow: number;
}

function candidates(functions: Func[]): Candidate[] {
  const phrases = new Map<number, Phrase>();
  const all = functions.map((func) => {
    const own = new Set<number>();
    for (let at = 0; at + PHRASE_BYTES <= func.body.length; at++) own.add(func.body.readUIntLE(at, PHRASE_BYTES));
    const candidate: Candidate = { func, phrases: [], matches: 0, weight: (own.size + 40) ** -0.75 };
    for (const key of own) {
      const phrase = phrases.get(key) ?? { sharers: [], inWindow: 0 };
      phrase.sharers.push(candidate);
      phrases.set(key, phrase);
    }
    return candidate;
  });
  for (const phrase of phrases.values()) {
    if (phrase.sharers.length < 2 || phrase.sharers.length > MAX_SHARERS) continue;
    for (const sharer of phrase.sharers) sharer.phrases.push(phrase);
  }
  return all;
}

/** Adds a function to the window, or with a `step` of -1 takes it out. */
function slide({ phrases }: Candidate, step: 1 | -1): void {
  for (const phrase of phrases) {
    const wasIn = phrase.inWindow > 0;
    phrase.inWindow += step;
    if (wasIn !== phrase.inWindow > 0) for (const sharer of phrase.sharers) sharer.matches += step;
  }
}

/** Takes next, each time, the function that has most in common with those just before it. */
export function bySimilarity(functions: Func[]): Func[] {
  const left = candidates(functions);
  const [order, window]: [Func[], Candidate[]] = [[], []];
  let windowBytes = 0;
  while (left.length > 0) {
    const next = left.reduce((best, it) => (it.matches * it.weight > best.matches * best.weight ? it : best));
    left.splice(left.indexOf(next), 1);
    order.push(next.func);
    window.push(next);
    slide(next, 1);
    windowBytes += next.func.body.length;
    for (let oldest = window[0]; oldest && oldest !== next && windowBytes > WINDOW_BYTES; oldest = window[0]) {
      window.shift();
      slide(oldest, -1);
      windowBytes -= oldest.func.body.length;
    }
  }
  return order;
}
