// How a draft is stored: format 2. `web/tests/frozen` has a sample that must open for ever.
//
// Only local storage can be written before a reload, and it is small. So it holds each draft's
// `Entry`, with the latest edits, and IndexedDB holds a `Snapshot` of the text. Edits are counted,
// so the two make sense together whichever of them was written last.

import { Text } from "@codemirror/state";
import { del, get, set } from "idb-keyval";

const VERSION = 2;
const PREFIX = "wavepass.work.";

/** Offsets count UTF-16 units, and one for each line break. */
export type Edit = [from: number, to: number, inserted: string];

export interface Entry {
  title: string;
  /** Milliseconds since 1970. */
  saved: number;
  args: string;
  split: string;
  /** The text before any edit, until there is a snapshot. */
  start?: string;
  /** How many edits there have been, and the last of them. */
  revision: number;
  edits: Edit[];
}

export interface Snapshot {
  revision: number;
  text: string;
}

export const isEntryKey = (key: string): boolean => key.startsWith(PREFIX);

export function storedIds(): string[] {
  return Object.keys(localStorage).filter(isEntryKey).map((key) => key.slice(PREFIX.length));
}

export const hasEntry = (id: string): boolean => localStorage.getItem(PREFIX + id) !== null;

/** Nothing, too, for one that is damaged or that a later release wrote. */
export function readEntry(id: string): Entry | undefined {
  try {
    const { version, ...entry } = JSON.parse(localStorage.getItem(PREFIX + id) ?? "") as Entry & { version: number };
    return version === VERSION ? entry : undefined;
  } catch {
    return undefined;
  }
}

export function writeEntry(id: string, entry: Entry): void {
  localStorage.setItem(PREFIX + id, JSON.stringify({ version: VERSION, ...entry }));
}

export const writeSnapshot = (id: string, snapshot: Snapshot): Promise<void> => set(PREFIX + id, snapshot);

export async function erase(id: string): Promise<void> {
  localStorage.removeItem(PREFIX + id);
  await del(PREFIX + id);
}

const linesOf = (text: string): Text => Text.of(text.split(/\r\n?|\n/));

/** A draft's text, and its entry without what the snapshot already has. */
export async function read(id: string): Promise<{ entry: Entry; text: string }> {
  const entry = readEntry(id);
  if (!entry) throw new Error("it has been deleted");
  const snapshot = entry.start === undefined ? await get<Snapshot>(PREFIX + id) : { revision: 0, text: entry.start };
  const firstEdit = entry.revision - entry.edits.length;
  if (!snapshot || snapshot.revision < firstEdit) throw new Error("the browser has dropped its text");
  const edits = entry.edits.slice(snapshot.revision - firstEdit);
  const apply = (text: Text, [from, to, inserted]: Edit): Text => text.replace(from, to, linesOf(inserted));
  const text = edits.length > 0 ? edits.reduce(apply, linesOf(snapshot.text)).toString() : snapshot.text;
  return { entry: { ...entry, revision: snapshot.revision + edits.length, edits }, text };
}
