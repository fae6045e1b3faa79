// One piece of work in one tab. Each change is saved before its event ends, whatever the page is
// busy with, so nothing is left to do when the page closes.

import type { ChangeSet, Text } from "@codemirror/state";

import { keepForReload } from "./outlook";
import { type Edit, type Entry, erase, hasEntry, read, writeEntry, writeOther, writeSnapshot } from "./stored";

/** Session storage outlives a reload, and is the tab's own. */
export const TAB_KEY = "wavepass.tab";
/** In characters of text. Past the first an entry gets a snapshot, and past the second it waits for it. */
const [TIDY_ENTRY, LARGEST_ENTRY] = [1000, 2_000_000];
const JSON_OF_EDIT = 20;
/** How much of a text is searched for a title. */
const TITLE_SEARCH = 50_000;

export const listener: { changed: () => void; failed: (problem: string) => void } = {
  changed: () => undefined,
  failed: () => undefined,
};

/** The draft on the page, and any other that is still being saved. */
export const held = new Map<string, Draft>();
let shown: Draft | undefined;
let hasAskedToPersist = false;

/** Sees to it that a reload opens this draft, and not the link or the draft that came before. */
export function giveToTab(id: string): void {
  try {
    if (location.hash) history.replaceState(null, "", location.pathname + location.search);
    sessionStorage.setItem(TAB_KEY, id);
  } catch (error) {
    listener.failed(String(error));
  }
}

/** Or else the browser may clear the drafts when its disk is full. Firefox asks the user. */
function askToPersist(): void {
  // WebKitGTK has no such API.
  if (!hasAskedToPersist) void (navigator.storage as StorageManager | undefined)?.persist();
  hasAskedToPersist = true;
}

export const newId = (): string => Math.random().toString(16).slice(2);

/** The first function's name, which is most often a kernel's, or else the first line. */
function titleOf(text: string): string {
  const definition = text.slice(Math.max(text.indexOf("define "), 0));
  return (/@[^(\n]{0,31}/.exec(definition) ?? /\S.{0,31}/.exec(definition))?.[0] ?? "(empty)";
}

const sizeOf = ({ start = "", edits }: Entry): number => edits.reduce((sum, edit) => sum + JSON_OF_EDIT + edit[2].length, start.length);

/** Takes a draft's lock, unless another tab has it. Without HTTPS there are no locks. */
function lock(id: string): Promise<(() => void) | undefined> {
  if (!isSecureContext) return Promise.resolve(undefined);
  return new Promise((answer) => {
    const hold = (granted: Lock | null): unknown => (granted ? new Promise<void>(answer) : answer(undefined));
    navigator.locks.request(`wavepass ${id}`, { ifAvailable: true }, hold).catch(() => answer(undefined));
  });
}

export class Draft {
  id: string;
  entry: Entry;
  /** Whether closing the page now would lose something. */
  isUnsaved = false;
  /** The second module of Compare, and what IndexedDB has of it. */
  other: string;
  storedOther = "";
  #text: Text | string;
  #isStored = false;
  #snapshot: Promise<void> | undefined;
  #unlock: Promise<(() => void) | undefined> | undefined;

  /** It is not stored until it is saved or changed. */
  constructor(text: string, args: string, split: string, other: string, id = newId()) {
    this.id = id;
    [this.#text, this.other] = [text, other];
    this.entry = { title: "", saved: 0, args, split, start: text, revision: 0, edits: [] };
  }

  /** Gives a copy of a draft that is open in another tab. */
  static async load(id: string): Promise<Draft> {
    const unlock = await lock(id);
    const { entry, text, other } = await read(id).catch((error: unknown) => {
      unlock?.();
      throw error;
    });
    const draft = new Draft(text, entry.args, entry.split, other, unlock && id);
    draft.entry.outlook = entry.outlook;
    if (!unlock) return draft;
    draft.storedOther = other;
    [draft.entry, draft.#isStored, draft.#unlock] = [entry, true, Promise.resolve(unlock)];
    held.set(id, draft);
    return draft;
  }

  get text(): string {
    return this.#text.toString();
  }

  get args(): string {
    return this.entry.args;
  }

  get split(): string {
    return this.entry.split;
  }

  get outlook(): string {
    return this.entry.outlook ?? "";
  }

  /** This is no edit: it stores no new draft, and leaves an old one's date. */
  setOutlook(outlook: string): void {
    keepForReload(outlook);
    if (outlook === this.entry.outlook) return;
    this.entry.outlook = outlook;
    if (this.#isStored && hasEntry(this.id)) void this.store();
  }

  setOther(text: string): void {
    this.other = text;
    this.save();
  }

  /** Makes it the one on the page. */
  show(): void {
    const before = shown;
    // eslint-disable-next-line @typescript-eslint/no-this-alias
    shown = this;
    if (before) before.#leaveIfDone();
  }

  edit(changes: ChangeSet, text: Text): void {
    const edits: Edit[] = [];
    changes.iterChanges((oldFrom, oldTo, from, _, inserted) => edits.push([from, from + oldTo - oldFrom, inserted.toString()]));
    this.#text = text;
    this.entry.edits = this.entry.edits.concat(edits);
    this.entry.revision += edits.length;
    this.save();
  }

  setArgs(args: string): void {
    this.entry.args = args;
    this.save();
  }

  setSplit(split: string): void {
    this.entry.split = split;
    this.save();
  }

  save(): void {
    const head = typeof this.#text === "string" ? this.#text.slice(0, TITLE_SEARCH) : this.#text.sliceString(0, TITLE_SEARCH);
    const isNews = !this.#isStored || titleOf(head) !== this.entry.title;
    [this.entry.title, this.entry.saved] = [titleOf(head), Date.now()];
    void this.store();
    if (isNews) listener.changed();
    if (shown === this) giveToTab(this.id);
    askToPersist();
  }

  /** Writes the entry at once. The promise waits for the snapshot, if one is needed. */
  async store(): Promise<void> {
    this.entry.hasOther = this.other !== "" || undefined;
    const problem = this.#writeEntry();
    if (this.other !== this.storedOther) void this.#storeOther();
    const size = sizeOf(this.entry);
    if (size > TIDY_ENTRY || (problem && size > 0)) await (this.#snapshot ??= this.#takeSnapshot());
    else if (problem) listener.failed(problem);
    this.#leaveIfDone();
  }

  async remove(): Promise<void> {
    while (this.#snapshot) await this.#snapshot;
    this.isUnsaved = false;
    this.#leaveIfDone();
    await erase(this.id).finally(() => listener.changed());
  }

  async #storeOther(): Promise<void> {
    const { other } = this;
    await writeOther(this.id, other).then(() => (this.storedOther = other), (error: unknown) => listener.failed(String(error)));
  }

  /** Returns what went wrong. */
  #writeEntry(): string | undefined {
    this.isUnsaved = true;
    try {
      if (this.#isStored && !hasEntry(this.id)) this.#startAfresh();
      held.set(this.id, this);
      this.#unlock ??= lock(this.id);
      if (sizeOf(this.entry) > LARGEST_ENTRY) return "it is too large";
      writeEntry(this.id, this.entry);
      [this.isUnsaved, this.#isStored] = [false, true];
    } catch (error) {
      return String(error);
    }
  }

  /** Another tab has deleted the draft, and with it the text that our edits apply to. */
  #startAfresh(): void {
    this.#leave();
    [this.id, this.#isStored, this.storedOther] = [newId(), false, ""];
    this.entry = { ...this.entry, start: this.text, revision: 0, edits: [] };
  }

  async #takeSnapshot(): Promise<void> {
    const [id, { revision }] = [this.id, this.entry];
    try {
      // Not within the edit's event: this copies the whole text.
      const text = this.#text;
      await new Promise((resolve) => setTimeout(resolve));
      await writeSnapshot(id, { revision, text: text.toString() });
    } catch (error) {
      if (this.isUnsaved) listener.failed(String(error));
      return;
    } finally {
      this.#snapshot = undefined;
    }
    // Another tab may have deleted the draft meanwhile.
    if (id !== this.id) return erase(id).then(() => this.store());
    if (!this.isUnsaved && !hasEntry(id)) return erase(id);
    const { edits, revision: latest } = this.entry;
    this.entry = { ...this.entry, start: undefined, edits: edits.slice(edits.length - (latest - revision)) };
    await this.store();
  }

  #leaveIfDone(): void {
    if (shown !== this && !this.isUnsaved && !this.#snapshot) this.#leave();
  }

  #leave(): void {
    held.delete(this.id);
    void this.#unlock?.then((unlock) => unlock?.());
    this.#unlock = undefined;
  }
}
