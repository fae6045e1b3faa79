// The files that scripts load. Each has a hash of its contents in its name, and the document lists
// those of its own release, so no cache can hand it another's.

export interface Release {
  worker: string;
  engine: string;
  graphviz: string;
}

export const release = JSON.parse(document.getElementById("release")?.textContent ?? "") as Release;
