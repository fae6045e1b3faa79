// Brings drafts of format 1 into the present format. There, one item lists them, and each is JSON in
// local storage or, if it is large, in IndexedDB.

import { del, get } from "idb-keyval";

import { Draft, newId } from "./draft";
import { hasEntry } from "./stored";

const INDEX_KEY = "wavepass.drafts";

interface Summary {
  id: string;
  title: string;
  saved: number;
}

/** The old copy goes only once the new one is stored. */
async function move({ id, title, saved }: Summary): Promise<void> {
  const key = `wavepass.draft.${id}`;
  const json = localStorage.getItem(key) ?? (await get<string>(key));
  if (json === undefined) return;
  const { ir, args, split = "" } = JSON.parse(json) as { ir: string; args: string; split?: string };
  // A tab that still shows the old release may have written it again.
  const draft = new Draft(ir, args, split, "", hasEntry(id) ? newId() : id);
  Object.assign(draft.entry, { title, saved });
  await draft.store();
  if (draft.isUnsaved) throw new Error(`there is no room for ${title}`);
  localStorage.removeItem(key);
  await del(key);
}

export async function migrate(): Promise<void> {
  const index = localStorage.getItem(INDEX_KEY);
  if (index === null) return;
  let isComplete = true;
  for (const summary of (JSON.parse(index) as { drafts: Summary[] }).drafts) {
    await move(summary).catch((error: unknown) => {
      console.warn(error);
      isComplete = false;
    });
  }
  if (isComplete && localStorage.getItem(INDEX_KEY) === index) localStorage.removeItem(INDEX_KEY);
}
