// The work saved in the browser. Each link, example or file that the user works on is a draft of its
// own, which one tab at a time may write, and which only the user deletes.

import { Draft, giveToTab, held, listener, TAB_KEY } from "./draft";
import { migrate } from "./format-1";
import { type Entry, erase, isDraftKey, readEntry, readName, storedIds, writeName } from "./stored";

export { Draft };

interface Summary {
  id: string;
  title: string;
  name?: string;
  saved: number;
}

const migrated = migrate().catch(console.warn);
let isEditWaiting = false;

// The one case that saving at once cannot cover: the browser has not yet taken the work.
addEventListener("beforeunload", (event) => {
  if (isEditWaiting || [...held.values()].some((draft) => draft.isUnsaved || draft.other !== draft.storedOther)) event.preventDefault();
});

/** Tells whether a change made with a control has yet to reach the line of arguments. */
export function setEditWaiting(isWaiting: boolean): void {
  isEditWaiting = isWaiting;
}

/** Newest first. */
function list(): Summary[] {
  const [entries, names] = [new Map<string, Entry | undefined>(), new Map<string, string | undefined>()];
  try {
    for (const id of storedIds()) {
      entries.set(id, readEntry(id));
      names.set(id, readName(id));
    }
  } catch {
    // Storage is off, which the first edit reports.
  }
  for (const [id, draft] of held) if (draft.isUnsaved) entries.set(id, draft.entry);
  const summaries = [...entries].flatMap(([id, entry]) => (entry ? { id, title: entry.title, name: names.get(id), saved: entry.saved } : []));
  return summaries.sort((a, b) => b.saved - a.saved);
}

/** The page is never called back from within a call of its own. */
export function watchDrafts(onList: (drafts: Summary[]) => void, onFailure: (problem: string) => void): void {
  listener.changed = () => queueMicrotask(() => onList(list()));
  listener.failed = (problem) => queueMicrotask(() => onFailure(problem));
  addEventListener("storage", ({ key }) => (key === null || isDraftKey(key)) && listener.changed());
  void migrated.then(listener.changed);
}

/** Without an id, it opens the draft that this tab had or else the newest, if there is any. */
export async function loadDraft(wanted?: string): Promise<Draft | undefined> {
  await migrated;
  const ids = list().map(({ id }) => id);
  const id = wanted ?? ids.find((id) => id === sessionStorage.getItem(TAB_KEY)) ?? ids[0];
  if (id === undefined) return undefined;
  const draft = held.get(id) ?? (await Draft.load(id));
  giveToTab(id);
  return draft;
}

/** Without a name, a draft goes by its title again. */
export function renameDraft(id: string, name: string): void {
  try {
    writeName(id, name);
    listener.changed();
  } catch (error) {
    listener.failed(String(error));
  }
}

export function removeDraft(id: string): void {
  (held.get(id)?.remove() ?? erase(id).finally(listener.changed)).catch(console.warn);
}
