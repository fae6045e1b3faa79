// A static host, for the tests and the benchmark.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { gzipSync } from "node:zlib";

export type Files = Record<string, string | Buffer>;

/** `files` and `caching` may be changed while it runs. */
export interface Site {
  /** Under a path, as on GitHub Pages. */
  readonly url: string;
  files: Files;
  caching: string;
  /** The names that were asked for. */
  readonly requests: string[];
  stop(): void;
}

const PATH = "/some/path/";
const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".js": "text/javascript",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export function filesOf(folder: string): Files {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(names.map((name) => [name.replaceAll("\\", "/"), readFileSync(join(folder, name))]));
}

/** It sends no CORS headers, and does not keep the process alive. */
export async function host(files: Files, { gzip = false } = {}): Promise<Site> {
  const server = createServer((request, response) => {
    const name = new URL(String(request.url), site.url).pathname.replace(PATH, "") || "index.html";
    site.requests.push(name);
    const contents = site.files[name];
    if (contents === undefined) return response.writeHead(404).end();
    const headers = { "Content-Type": TYPES[extname(name)] ?? "text/html", "Cache-Control": site.caching };
    response.writeHead(200, gzip ? { ...headers, "Content-Encoding": "gzip" } : headers).end(contents);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve).unref());
  const site: Site = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}`,
    files: gzip ? Object.fromEntries(Object.entries(files).map(([name, contents]) => [name, gzipSync(contents)])) : files,
    caching: "max-age=600",
    requests: [],
    stop: () => server.close().closeAllConnections(),
  };
  return site;
}
