// Keeps text in the browser. Local storage comes first because it can be written while the page
// closes; what passes its quota of a few megabytes goes to IndexedDB.

import { del, get, set } from "idb-keyval";

export async function loadItem(key: string): Promise<string | undefined> {
  return localStorage.getItem(key) ?? get<string>(key);
}

/** Larger items would crowd the small ones out of local storage. */
const SMALL_ITEM = 500_000;

function storeSmall(key: string, text: string): boolean {
  if (text.length > SMALL_ITEM) return false;
  try {
    localStorage.setItem(key, text);
    return true;
  } catch {
    return false;
  }
}

export async function storeItem(key: string, text: string): Promise<void> {
  if (storeSmall(key, text)) return;
  const outdated = localStorage.getItem(key);
  await set(key, text);
  if (localStorage.getItem(key) === outdated) localStorage.removeItem(key);
}

export async function removeItem(key: string): Promise<void> {
  localStorage.removeItem(key);
  await del(key);
}
