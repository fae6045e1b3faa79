// The files that scripts load. Each has a hash of its contents in its name, and the document lists
// those of its own release, so no cache can hand it another's.

export interface Release {
  worker: string;
  engine: string;
  graphviz: string;
}

export const release = JSON.parse(document.getElementById("release")?.textContent ?? "") as Release & {
  engineBytes: number;
};

/** Whether the page is a view in somebody's live example, and shows nothing else. */
export const isEmbedded = (): boolean => location.search === "?embedded";
