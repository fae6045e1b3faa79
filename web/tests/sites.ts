// Servers of a test's own, for what needs a second origin, or a site that changes or goes away.

import { test as base } from "@playwright/test";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

export type Files = Record<string, string | Buffer>;

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm" };

export function filesOf(folder: string): Files {
  return Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
}

/** Like a plain static host, it sends no CORS headers, and lets browsers cache everything. */
async function start(files: Files) {
  const server = createServer((request, response) => {
    const name = new URL(String(request.url), site.url).pathname.replace("/site/", "") || "index.html";
    site.requests.push(name);
    if (!(name in site.files)) return response.writeHead(404).end();
    const type = TYPES[extname(name)] ?? "image/svg+xml";
    response.writeHead(200, { "Content-Type": type, "Cache-Control": site.caching }).end(site.files[name]);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(null)));
  const site = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/site/`,
    files,
    caching: "max-age=600",
    requests: [] as string[],
    stop: () => server.close().closeAllConnections(),
  };
  return site;
}

export const test = base.extend<{ serve: typeof start }>({
  serve: async ({ context }, use) => {
    const sites = [];
    const faults: string[] = [];
    context.on("weberror", (fault) => faults.push(fault.error().message));
    await use(async (files) => sites[sites.push(await start(files)) - 1]);
    for (const site of sites) site.stop();
    base.expect(faults).toEqual([]);
  },
});
