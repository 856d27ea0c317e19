// Sending a file in parts, to signed links that take no key.

import { sleep } from "../base/tasks.js";
import { json } from "./client.js";

/**
 * What to do if the name is taken, or else the source whose file or captions this is.
 * @typedef {{ on_conflict?: "refuse" | "replace" | "keep_both" } | { source_id: string, role: "file" | "captions" }} Destination
 */

const RETRY_SECONDS = [1, 4, 15];

/** @typedef {{ upload_id: string, parts: { size: number, url: string }[] }} Started */

/**
 * @param {string} name with its folders, which become its tags
 * @param {File} file
 * @param {Destination} destination
 * @param {AbortSignal} signal
 * @returns {Promise<Started>}
 */
export function startUpload(name, { size }, destination, signal) {
  return json("sources", { body: { name, size, ...destination }, signal });
}

/**
 * @param {File} file
 * @param {Started} started
 * @param {(share: number) => void} onprogress
 * @param {AbortSignal} signal
 */
export async function sendParts(file, { parts }, onprogress, signal) {
  const { size } = file;
  let sent = 0;
  for (const part of parts) {
    const bytes = file.slice(sent, sent + part.size);
    for (let tries = 0; !(await put(part.url, bytes, (done) => onprogress((sent + done) / size), signal)); tries += 1) {
      const seconds = RETRY_SECONDS[tries];
      if (!seconds) throw new Error("The upload broke off. Check your connection and that the file can be read.");
      await sleep(seconds, signal);
    }
    sent += part.size;
  }
}

/**
 * Whether the part arrived. `fetch` would not report progress.
 * @param {string} url
 * @param {Blob} bytes
 * @param {(bytes: number) => void} onprogress
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>}
 */
function put(url, bytes, onprogress, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const sending = new XMLHttpRequest();
    signal.addEventListener("abort", () => sending.abort());
    sending.upload.onprogress = (event) => onprogress(event.loaded);
    sending.onabort = () => reject(signal.reason);
    sending.onerror = () => resolve(false);
    sending.onload = () => {
      if (sending.status < 300) resolve(true);
      else if (sending.response?.detail) reject(new Error(sending.response.detail));
      else resolve(false);
    };
    sending.open("PUT", url);
    sending.responseType = "json";
    sending.send(bytes);
  });
}
