// Serves a folder gzipped, as a static host would.

import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { gzipSync } from "node:zlib";

const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** Returns the address. The server does not keep the process alive. */
export async function serve(folder: string): Promise<string> {
  const files = new Map(readdirSync(folder).map((name) => [name, gzipSync(readFileSync(join(folder, name)))]));
  const server = createServer((request, response) => {
    const name = request.url?.slice(1) || "index.html";
    const headers = { "Content-Type": TYPES[extname(name)] ?? "text/html", "Content-Encoding": "gzip" };
    response.writeHead(files.has(name) ? 200 : 404, headers).end(files.get(name) ?? gzipSync("Not found"));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve).unref());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}
