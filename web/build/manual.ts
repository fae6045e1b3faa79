// Turns the docs into the manual that ships with the site.

import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { Marked, type Tokens } from "marked";
import { gfmHeadingId } from "marked-gfm-heading-id";

import { bundle } from "./bundle";

const README = "README.md";

/** Where the manual has a file of the repository, if it does. */
function addressOf(path: string): string | undefined {
  if (path === README) return "index.html";
  if (["LICENSE", "NOTICE"].includes(path)) return `../${path}`;
  return /^docs\/(.*\.(?:md|png))$/.exec(path)?.[1]?.replace(/\.md$/, ".html");
}

function render(path: string): string {
  const marked = new Marked(gfmHeadingId(), {
    walkTokens(token): void {
      if (token.type !== "link" && token.type !== "image") return;
      const link = token as Tokens.Link;
      const [file = "", anchor] = link.href.split("#");
      if (file === "" || URL.canParse(file)) return;
      const address = addressOf(posix.join(posix.dirname(path), file));
      if (address) link.href = anchor ? `${address}#${anchor}` : address;
      // Source files do not ship, so only their names stay.
      else Object.assign(token, { type: "em" });
    },
  });
  const text = readFileSync(path, "utf8");
  const title = marked.parseInline(/^# (.*)/m.exec(text)?.[1]?.replaceAll("`", "") ?? path, { async: false });
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="stylesheet" href="manual.css">
<nav><a href="../">Open wavepass</a> <a href="index.html#documentation">Contents</a></nav>
<main>${marked.parse(text, { async: false }).replace(/<(table|pre)>/g, '<$1 tabindex="0">')}</main>
</html>
`;
}

export async function writeManual(folder: string): Promise<void> {
  mkdirSync(folder);
  writeFileSync(join(folder, "manual.css"), await bundle("web/style/manual.css"));
  const docs = readdirSync("docs", { recursive: true, encoding: "utf8" }).map((name) => `docs/${name.replaceAll("\\", "/")}`);
  for (const path of [README, ...docs.filter((name) => !name.startsWith("docs/book/"))]) {
    const address = addressOf(path);
    if (address?.endsWith(".html")) writeFileSync(join(folder, address), render(path));
    else if (address) cpSync(path, join(folder, address));
  }
}
