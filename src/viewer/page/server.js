// The requests that the page makes.

import { byId } from "./dom.js";

/** Returns what `read` makes of a response, or nothing if the request was cancelled or the server has gone. */
async function request(path, query, read, signal) {
  try {
    const response = await fetch(`${path}?${query}`, { signal });
    const answer = response.ok ? await read(response) : { error: await response.text() };
    byId("offline").hidden = true;
    return answer;
  } catch (error) {
    if (error.name !== "AbortError") byId("offline").hidden = false;
  }
}

export const getJson = (path, query = "") => request(path, query, response => response.json());

/** Returns a frame's description, with its `image` unless it has an `error` or is `stale`. */
export const getFrame = (path, query, signal) => request(path, query, async response => {
  const bytes = await response.arrayBuffer();
  const length = new DataView(bytes).getUint32(0, true);
  const frame = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  if (frame.width) frame.image = new ImageData(new Uint8ClampedArray(bytes, 4 + length), frame.width, frame.height);
  return frame;
}, signal);

export function paint(canvas, { width, height, image }) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
}

/** Returns a function that runs `task`. Calls that come while it runs become one more run. */
export function oneAtATime(task) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await task();
      }
    } finally {
      isRunning = false;
    }
  };
}
