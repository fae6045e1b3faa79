// The open view, the selection and what is set in the views. They are no edit, and so make no draft,
// but a reload must bring them back.

import { isEmbedded } from "../release";

const KEY = "wavepass.outlook";

function beforeReload(): string | undefined {
  const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  try {
    return (visit?.type === "reload" && !isEmbedded() && sessionStorage.getItem(KEY)) || undefined;
  } catch {
    return undefined;
  }
}

let unclaimed = beforeReload();
let latest: string | undefined;

/** Only the first work that the page opens gets it. */
export function takeOutlookBeforeReload(): string | undefined {
  const outlook = unclaimed;
  unclaimed = undefined;
  return outlook;
}

export function keepForReload(outlook: string): void {
  if (outlook === latest || isEmbedded()) return;
  latest = outlook;
  try {
    sessionStorage.setItem(KEY, outlook);
  } catch {
    // Storage is off, which the first edit reports.
  }
}
