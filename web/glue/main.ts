// What the Rust page calls, as the global `wavepassGlue`. `web/src/glue.rs` declares the other side.

export { Draft, loadDraft, setEditWaiting, watchDrafts } from "./drafts";
export { Editor } from "./editor";
export { loadEngine } from "./engine";
export { copyLater, copyText, saveAs } from "./export";
export { setFilters, withoutPieces } from "./filters";
export { Graph } from "./graph";
export { Listing } from "./listing";
export { keepOffline } from "./offline";
export { deflate, inflate } from "./zlib";
