// The worker that lays graphs out: DOT comes in, and SVG or an error goes out.

import { instance } from "@viz-js/viz";

const viz = instance();

onmessage = async ({ data }: MessageEvent<string>): Promise<void> => {
  try {
    postMessage({ svg: (await viz).renderString(data, { format: "svg" }) });
  } catch (error) {
    postMessage({ error: String(error) });
  }
};
