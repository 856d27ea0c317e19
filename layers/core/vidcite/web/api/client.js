// Requests to the API: the key, problems as errors, Retry-After and pages.

import { Signal } from "../base/signal.js";
import { sleep } from "../base/tasks.js";
import { toast } from "../base/toast.js";
import { keyNeeded, session } from "./session.js";

/**
 * @typedef {object} Options
 * @property {string} [method] POST where there is a body, else GET.
 * @property {object} [body]
 * @property {Record<string, string | number | null | undefined>} [query]
 * @property {AbortSignal} [signal]
 */

const OFFLINE = "The server can't be reached. Check your connection and that vidcite is running.";
const MOST_WAITS = 2;
const DEFAULT_WAIT_SECONDS = 2;

/** While the key's rate limit is spent, every request waits for this. */
let allowed = Promise.resolve();

/** Counts the replies that said 404: someone else may have removed what the app still shows. */
export const misses = new Signal(0);

class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if the server was not reached.
   * @param {Record<string, string>} [errors] what is wrong with each of the request's fields
   */
  constructor(message, status, errors = {}) {
    super(message);
    this.status = status;
    this.errors = errors;
  }
}

/** @param {Response} response */
async function errorOf(response) {
  const problem = await response.json().catch(() => ({}));
  const message = problem.detail ?? `The server answered ${response.status}. Try again.`;
  return new ApiError(message, response.status, problem.errors);
}

/**
 * @param {unknown} error
 * @param {number[]} statuses
 */
export function hasStatus(error, ...statuses) {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** @param {Response} response */
function retryAfter(response) {
  return Number(response.headers.get("Retry-After")) || DEFAULT_WAIT_SECONDS;
}

/**
 * What the server makes in the background, such as a map, is waited for: until then it answers 202 with Retry-After.
 * @param {string} path within the library, unless it starts with a slash
 * @param {Options} [options]
 */
export async function request(path, options = {}) {
  for (let waits = 0; ;) {
    await allowed;
    const response = await send(path, options);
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
 * Follows a signed link, which takes no key. Unlike a media element or a download, this can tell why it failed.
 * @param {string} url
 * @param {RequestInit} [init]
 */
export async function fetchLink(url, init = {}) {
  const response = await reach(url, init);
  if (!response.ok) throw await errorOf(response);
  return response;
}

/**
 * @param {string | URL} url
 * @param {RequestInit} init
 */
async function reach(url, init) {
  try {
    return await fetch(url, init);
  } catch {
    init.signal?.throwIfAborted();
    throw new ApiError(OFFLINE, 0);
  }
}

/**
 * @param {string} path
 * @param {Options} options
 */
function send(path, { body, method = body ? "POST" : "GET", query = {}, signal }) {
  const url = new URL(path, `${location.origin}/v1/libraries/${encodeURIComponent(session.library)}/`);
  for (const [name, value] of Object.entries(query)) {
    if (value !== null && value !== undefined) url.searchParams.set(name, String(value));
  }
  const headers = {
    ...(session.key && { "X-Api-Key": session.key }),
    ...(body && { "Content-Type": "application/json" }),
  };
  return reach(url, { method, headers, signal, body: JSON.stringify(body) });
}

/**
 * @param {string} path
 * @param {Options} [options]
 */
export async function json(path, options) {
  return (await request(path, options)).json();
}

/**
 * Every item of a list, from all its pages.
 * @param {string} path
 * @param {string} name the list's field
 * @param {Options} [options]
 */
export async function everything(path, name, options = {}) {
  const items = [];
  let cursor = null;
  do {
    const page = await json(path, { ...options, query: { ...options.query, cursor } });
    items.push(...page[name]);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}
