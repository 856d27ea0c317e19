// The queue of uploads, each with its progress or the reason that it failed.

import { hasStatus } from "../api/http.js";
import { finishUpload, startUpload } from "../api/upload.js";
import { failure, iconButton } from "../base/controls.js";
import { fill, h } from "../base/dom.js";
import { percent } from "../base/format.js";
import { isAbort, reasonOf } from "../base/tasks.js";
import { toast } from "../base/toast.js";
import { askAboutConflict } from "./conflict.js";
import { refreshSources } from "./sources.js";

/** @import { Destination, Started } from "../api/upload.js" */
/** @import { Resolution } from "./conflict.js" */
/** @import { NamedFile } from "./dropping.js" */

const MAYBE_CAPTIONS = /\.(vtt|srt|sbv|ass|ssa|ttml|dfxp|json3?|srv\d|txt|xml)$/i;

export const uploadList = h("ul", { class: "uploads", "aria-label": "Uploads" });

let queue = Promise.resolve();
let unfinished = 0;
/** What the user chose for all the files in the queue. @type {Resolution | null} */
let choiceForAll = null;

addEventListener("beforeunload", (event) => unfinished && event.preventDefault());

/**
 * Captions arrive first, so that their recording isn't transcribed for nothing. Its upload is started before theirs,
 * which tells the server that they belong to it and not to an older recording of that name.
 * @param {NamedFile[]} files
 */
export function uploadAll(files) {
  const { captions = [], others = [] } = Object.groupBy(files, ({ name }) =>
    MAYBE_CAPTIONS.test(name) ? "captions" : "others",
  );
  /** @param {NamedFile} named */
  const hasCaptions = ({ name }) => captions.some((each) => each.name.startsWith(name.replace(/[^.]*$/, "")));
  const uploads = [...captions, ...others].map((named) => ({ named, ...uploadRow(named) }));
  for (const { named, start } of uploads.slice(captions.length)) {
    if (hasCaptions(named))
      queue = queue.then(start).then(
        () => {},
        () => {},
      ); // `send` reports a failure.
  }
  for (const { send } of uploads) queue = queue.then(send);
}

/**
 * @param {NamedFile} named
 * @param {Destination} [destination] by default, a source of its own
 */
export function enqueue(named, destination) {
  queue = queue.then(uploadRow(named, destination).send);
}

/**
 * Nothing is overwritten unasked: a name that is taken is first refused.
 * @param {string} name
 * @param {(destination: Destination) => Promise<Started>} start
 * @returns {Promise<Started | null>} null if the user skips the file
 */
async function startAsNew(name, start) {
  try {
    return await start({ on_conflict: "refuse" });
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
    const resolution = choiceForAll ?? (await askAboutConflict(name, unfinished > 1));
    if (resolution.forAll) choiceForAll = resolution;
    return resolution.choice && start({ on_conflict: resolution.choice });
  }
}

/**
 * Lists an upload, and gives its two steps. `send` takes the first too, if that is still to do.
 * @param {NamedFile} named
 * @param {Destination} [destination]
 */
function uploadRow(named, destination) {
  const { name, file } = named;
  const cancel = new AbortController();
  const bar = h("progress", { "aria-label": `Upload of ${name}`, value: 0 });
  const words = h("span", {}, "Waiting");
  const state = h("div", { class: "state" }, bar, words);
  const dismiss = iconButton(`Cancel ${name}`, "close", () => {
    cancel.abort();
    row.remove();
  });
  const row = uploadList.appendChild(h("li", {}, h("strong", { dir: "auto" }, name), dismiss, state));

  /** @param {number} share */
  function report(share) {
    bar.value = share;
    words.textContent = `Uploading ${percent(share)}`;
  }

  /** @type {Promise<Started | null> | undefined} */
  let starting;
  /** @param {Destination} to */
  const startFor = (to) => startUpload(name, file, to, cancel.signal);
  const start = () => (starting ??= destination ? startFor(destination) : startAsNew(name, startFor));

  unfinished += 1;
  async function send() {
    try {
      const started = await start();
      if (started) await finishUpload(name, file, started, report, cancel.signal);
      await refreshSources();
      row.remove();
    } catch (error) {
      if (isAbort(error)) return;
      const retry = () => {
        row.remove();
        enqueue(named, destination);
      };
      fill(state, failure(reasonOf(error), retry));
      toast(`“${name}” failed: ${reasonOf(error)}`);
    } finally {
      unfinished -= 1;
      if (!unfinished) choiceForAll = null;
    }
  }
  return { start, send };
}
