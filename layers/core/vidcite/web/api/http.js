// HTTP as the API speaks it, whoever is asking: JSON bodies, problems as errors, and pages.

const OFFLINE = "The server can't be reached. Check your connection and that vidcite is running.";

export class ApiError extends Error {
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
export async function errorOf(response) {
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
 * @param {URL} url
 * @param {Record<string, string>} credentials headers that say who is asking
 * @param {RequestOptions} options
 */
export function send(url, credentials, { body, method = body ? "POST" : "GET", query = {}, signal }) {
  for (const [name, value] of Object.entries(query)) {
    if (value !== null && value !== undefined) url.searchParams.set(name, String(value));
  }
  const headers = { ...credentials, ...(body && { "Content-Type": "application/json" }) };
  return reach(url, { method, headers, signal, body: JSON.stringify(body) });
}

/**
 * Every item of a list.
 * @param {Requester} request
 * @param {string} path
 * @param {string} name the list's field
 * @param {RequestOptions} [options]
 */
export async function allPages(request, path, name, options = {}) {
  const items = [];
  let cursor = null;
  do {
    const response = await request(path, { ...options, query: { ...options.query, cursor } });
    /** @type {any} */
    const page = await response.json();
    items.push(...page[name]);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}
