// The queue of uploads, each with its progress or the reason that it failed.

import { hasStatus } from "../api/client.js";
import { upload } from "../api/upload.js";
import { failure, iconButton } from "../base/controls.js";
import { fill, h } from "../base/dom.js";
import { percent } from "../base/format.js";
import { isAbort, reasonOf } from "../base/tasks.js";
import { toast } from "../base/toast.js";
import { askAboutConflict } from "./conflict.js";
import { refreshSources } from "./sources.js";

/** @import { Destination } from "../api/upload.js" */
/** @import { Resolution } from "./conflict.js" */
/** @import { NamedFile } from "./dropping.js" */

const MAYBE_CAPTIONS = /\.(vtt|srt|sbv|ass|ssa|ttml|dfxp|json3?|srv\d|txt|xml)$/i;

export const uploadList = h("ul", { class: "uploads", "aria-label": "Uploads" });

let queue = Promise.resolve();
let unfinished = 0;
/** What the user chose for all the files in the queue. @type {Resolution | null} */
let standing = null;

addEventListener("beforeunload", (event) => unfinished && event.preventDefault());

/**
 * Captions go first, so that their recording isn't transcribed for nothing.
 * @param {NamedFile[]} files
 */
export function uploadAll(files) {
  /** @param {NamedFile} file */
  const rank = ({ name }) => (MAYBE_CAPTIONS.test(name) ? 0 : 1);
  files.toSorted((a, b) => rank(a) - rank(b)).forEach((named) => enqueue(named));
}

/**
 * Nothing is overwritten unasked: a name that is taken is first refused.
 * @param {string} name
 * @param {(destination: Destination) => Promise<void>} send
 */
async function sendAsNew(name, send) {
  try {
    await send({ on_conflict: "refuse" });
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
    const resolution = standing ?? (await askAboutConflict(name, unfinished > 1));
    if (resolution.forAll) standing = resolution;
    if (resolution.choice) await send({ on_conflict: resolution.choice });
  }
}

/**
 * @param {NamedFile} named
 * @param {Destination} [destination] by default, a source of its own
 */
export function enqueue(named, destination) {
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

  unfinished += 1;
  queue = queue.then(async () => {
    try {
      /** @param {Destination} to */
      const send = (to) => upload(name, file, to, report, cancel.signal);
      await (destination ? send(destination) : sendAsNew(name, send));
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
      if (!unfinished) standing = null;
    }
  });
}
