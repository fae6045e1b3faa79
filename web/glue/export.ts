// Ways for text to leave the page.

export async function copyText(text: string): Promise<void> {
  await navigator.clipboard.writeText(text);
}

/** Safari allows a copy only during the click, so it is given the promise of the text. */
export async function copyLater(text: Promise<string>): Promise<void> {
  const blob = text.then((text) => new Blob([text], { type: "text/plain" }));
  await Promise.all([blob, navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })])]);
}

export function saveAs(name: string, text: string): void {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  link.click();
  URL.revokeObjectURL(link.href);
}
