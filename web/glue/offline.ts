// Starts the service worker, which downloads the rest of the site.

import { isEmbedded } from "./release";

let isAsked = false;

export function keepOffline(): void {
  if (isAsked || isEmbedded() || !("serviceWorker" in navigator)) return;
  isAsked = true;
  // Where it is refused, as in some private windows, the page still works online.
  navigator.serviceWorker.register("service-worker.js").catch(console.warn);
}
