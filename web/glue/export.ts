// Ways for text to leave the page.

export async function copyText(text: string): Promise<void> {
  await navigator.clipboard.writeText(text);
}

export function saveAs(name: string, text: string): void {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  link.click();
  URL.revokeObjectURL(link.href);
}
