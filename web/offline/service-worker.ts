// Keeps a whole release of the site for offline use.
//
// Only the document comes from the network first. It names every other file by a hash of its
// contents, so whichever document is shown, it gets the files that were built with it.

declare const self: ServiceWorkerGlobalScope;
/** Set by `web/build/site.ts`. */
declare const RELEASE: { id: string; files: string[] };

const HOME = self.registration.scope;
/** Other sites may share the origin, and so the caches. */
const CACHE_PREFIX = `wavepass ${HOME} `;
const CACHE = CACHE_PREFIX + RELEASE.id;
/** How long the network gets to send the document before the saved one is shown. */
const PATIENCE_MS = 4000;
const HASHED_NAME = /-[\da-f]{16}\.\w+$/;
/** What the document of every release holds. */
const DOCUMENT_SIGN = '<script id="release"';

const fetchDocument = (): Promise<Response> => fetch(HOME, { cache: "no-cache" });

/** As `web/build/site.ts` writes it into a name. */
async function hashOf(response: Response): Promise<string> {
  const digest = new DataView(await crypto.subtle.digest("SHA-256", await response.clone().arrayBuffer()));
  return digest.getBigUint64(0).toString(16).padStart(16, "0");
}

/** A host may send its error page with status 200, and any cache may have kept one. */
async function genuine(file: string): Promise<Response | undefined> {
  for (const source of [() => caches.match(file, { ignoreVary: true }), () => fetch(file), () => fetch(file, { cache: "reload" })]) {
    const response = await source();
    if (response?.ok && file.includes(`-${await hashOf(response)}.`)) return response;
  }
}

/** A tab that shows another release asks for files that this one has not checked. */
async function hashedFile(request: Request, file: string): Promise<Response> {
  const saved = await caches.match(file, { cacheName: CACHE, ignoreVary: true });
  return saved ?? (await genuine(file)) ?? fetch(request);
}

/** Fails unless it has every file, and then the release before it stays in use. */
async function install(): Promise<void> {
  const page = await fetchDocument();
  if (!(await page.clone().text()).includes(RELEASE.id)) throw new Error("the site is being updated");
  const cache = await caches.open(CACHE);
  const save = async (file: string): Promise<void> => {
    const response = await genuine(file);
    if (!response) throw new Error(`the host does not have ${file}`);
    await cache.put(file, response);
  };
  try {
    await Promise.all(RELEASE.files.map(save));
    await cache.put(HOME, page);
  } catch (error) {
    await caches.delete(CACHE);
    throw error;
  }
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX) && name !== CACHE);
  // The last release stays, since a tab that still shows it may yet ask for Graphviz.
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function openDocument(request: Request): Promise<Response> {
  const saved = await caches.match(HOME, { cacheName: CACHE, ignoreVary: true });
  if (!saved) return fetch(request);
  const isOurs = async (response: Response): Promise<boolean> =>
    response.type === "opaqueredirect" || (await response.clone().text()).includes(DOCUMENT_SIGN);
  const fresh = fetch(request, { cache: "no-cache" })
    .then(async (response) => ((await isOurs(response)) ? response : saved))
    .catch(() => saved);
  const late = new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE_MS, saved));
  return Promise.race([fresh, late]);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const { origin, pathname } = new URL(request.url);
  const address = origin + pathname;
  if (request.method !== "GET" || !address.startsWith(HOME)) return;
  if (address === HOME || address === `${HOME}index.html`) event.respondWith(openDocument(request));
  else if (HASHED_NAME.test(address)) event.respondWith(hashedFile(request, address));
});

export {};
