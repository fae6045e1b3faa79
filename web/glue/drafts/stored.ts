// How a draft is stored: format 2. `web/tests/frozen` has a sample that must open for ever.
//
// Only local storage can be written before a reload, and it is small. So it holds each draft's
// `Entry`, with the latest edits, and IndexedDB holds a `Snapshot` of the text. Edits are counted,
// so the two make sense together whichever of them was written last.

import { Text } from "@codemirror/state";
import { delMany, get, set } from "idb-keyval";

const VERSION = 2;
const PREFIX = "wavepass.work.";
/** The name that the user gave a draft stands apart, so that any tab may change it. */
const NAME_PREFIX = "wavepass.name.";
const OTHER_PREFIX = "wavepass.other.";

/** Offsets count UTF-16 units, and one for each line break. */
export type Edit = [from: number, to: number, inserted: string];

export interface Entry {
  title: string;
  /** Milliseconds since 1970. */
  saved: number;
  args: string;
  split: string;
  /** The view, the selection and what is set in the views, as a session file with no input. */
  outlook?: string;
  /** Whether IndexedDB holds a second module, for Compare. */
  hasOther?: boolean;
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

const isEntryKey = (key: string): boolean => key.startsWith(PREFIX);
export const isDraftKey = (key: string): boolean => isEntryKey(key) || key.startsWith(NAME_PREFIX);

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

export const writeOther = (id: string, text: string): Promise<void> => set(OTHER_PREFIX + id, text);

export const readName = (id: string): string | undefined => localStorage.getItem(NAME_PREFIX + id) || undefined;
export const writeName = (id: string, name: string): void => localStorage.setItem(NAME_PREFIX + id, name);

export async function erase(id: string): Promise<void> {
  for (const prefix of [PREFIX, NAME_PREFIX]) localStorage.removeItem(prefix + id);
  await delMany([PREFIX + id, OTHER_PREFIX + id]);
}

const linesOf = (text: string): Text => Text.of(text.split(/\r\n?|\n/));

/** A draft's text, and its entry without what the snapshot already has. */
export async function read(id: string): Promise<{ entry: Entry; text: string; other: string }> {
  const entry = readEntry(id);
  if (!entry) throw new Error("it has been deleted");
  const snapshot = entry.start === undefined ? await get<Snapshot>(PREFIX + id) : { revision: 0, text: entry.start };
  const firstEdit = entry.revision - entry.edits.length;
  if (!snapshot || snapshot.revision < firstEdit) throw new Error("the browser has dropped its text");
  const edits = entry.edits.slice(snapshot.revision - firstEdit);
  const apply = (text: Text, [from, to, inserted]: Edit): Text => text.replace(from, to, linesOf(inserted));
  const text = edits.length > 0 ? edits.reduce(apply, linesOf(snapshot.text)).toString() : snapshot.text;
  const other = (entry.hasOther && (await get<string>(OTHER_PREFIX + id))) || "";
  return { entry: { ...entry, revision: snapshot.revision + edits.length, edits }, text, other };
}
