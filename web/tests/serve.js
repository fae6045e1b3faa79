// Serves dist/ at the address given as the argument, and nothing outside that path.

import { createServer } from "node:http";
import { argv } from "node:process";
import { URL } from "node:url";
import sirv from "sirv";

const { hostname, port, pathname } = new URL(argv[2]);
const files = sirv("dist", { dev: true });

createServer((request, response) => {
  if (!request.url.startsWith(pathname)) return response.writeHead(404).end();
  request.url = request.url.slice(pathname.length - 1);
  files(request, response);
}).listen(Number(port), hostname);
