// The app's requests to the API: the session's key, and Retry-After.

import { Signal } from "../base/signal.js";
import { sleep } from "../base/tasks.js";
import { toast } from "../base/toast.js";
import { allPages, errorOf, send } from "./http.js";
import { keyNeeded, session } from "./session.js";

const MOST_WAITS = 2;
const DEFAULT_WAIT_SECONDS = 2;

/** While the key's rate limit is spent, every request waits for this. */
let allowed = Promise.resolve();

/** Counts the replies that said 404: someone else may have removed what the app still shows. */
export const misses = new Signal(0);

/** @param {Response} response */
function retryAfter(response) {
  return Number(response.headers.get("Retry-After")) || DEFAULT_WAIT_SECONDS;
}

/**
 * What the server makes in the background, such as a map, is waited for: until then it answers 202 with Retry-After.
 * @param {string} path within the library, unless it starts with a slash
 * @param {RequestOptions} [options]
 */
export async function request(path, options = {}) {
  for (let waits = 0; ;) {
    await allowed;
    const url = new URL(path, `${location.origin}/v1/libraries/${encodeURIComponent(session.library)}/`);
    const response = await send(url, session.key ? { "X-Api-Key": session.key } : {}, options);
    if (response.status === 202 && response.headers.has("Retry-After")) {
      await sleep(retryAfter(response), options.signal);
    } else if (response.status === 429 && waits < MOST_WAITS) {
      waits += 1;
      toast("The server has had too many requests. The app will go on by itself within a minute.");
      allowed = sleep(retryAfter(response));
    } else {
      if (response.ok) return response;
      if (response.status === 401) keyNeeded.value = true;
      if (response.status === 404) misses.value += 1;
      throw await errorOf(response);
    }
  }
}

/**
 * @param {string} path
 * @param {RequestOptions} [options]
 */
export async function json(path, options) {
  return (await request(path, options)).json();
}

/**
 * Every item of a list, from all its pages.
 * @param {string} path
 * @param {string} name the list's field
 * @param {RequestOptions} [options]
 */
export function everything(path, name, options) {
  return allPages(request, path, name, options);
}
