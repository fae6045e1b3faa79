// What the Rust page calls, as the global `wavepassGlue`. `web/src/glue.rs` declares the other side.

import { keepFocus } from "./focus";

export { Draft, loadDraft, removeDraft, renameDraft, setEditWaiting, watchDrafts } from "./drafts";
export { takeOutlookBeforeReload } from "./drafts/outlook";
export { Editor } from "./editor";
export { loadEngine } from "./engine";
export { copyLater, copyText, saveAs } from "./export";
export { setFilters, withoutPieces } from "./filters";
export { focusBeside } from "./focus";
export { Graph } from "./graph";
export { Listing } from "./listing";
export { keepOffline } from "./offline";
export { isEmbedded } from "./release";
export { forgetScrolls, restoreScroll } from "./scrolls";
export { definedNames } from "./values";
export { deflate, inflate } from "./zlib";

keepFocus();
