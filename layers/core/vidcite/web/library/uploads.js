// The queue of uploads, each with its progress or the reason that it failed.

import { upload } from "../api/upload.js";
import { failure, iconButton } from "../base/controls.js";
import { fill, h } from "../base/dom.js";
import { percent } from "../base/format.js";
import { isAbort, reasonOf } from "../base/tasks.js";
import { refreshSources } from "./sources.js";

/** @import { NamedFile } from "./dropping.js" */

const MAYBE_CAPTIONS = /\.(vtt|srt|sbv|ass|ssa|ttml|dfxp|json3?|srv\d|txt|xml)$/i;

export const uploadList = h("ul", { class: "uploads", "aria-label": "Uploads" });

let queue = Promise.resolve();
let unfinished = 0;

addEventListener("beforeunload", (event) => unfinished && event.preventDefault());

/**
 * Captions go first, so that their recording isn't transcribed for nothing.
 * @param {NamedFile[]} files
 */
export function uploadAll(files) {
  /** @param {NamedFile} file */
  const rank = ({ name }) => (MAYBE_CAPTIONS.test(name) ? 0 : 1);
  files.toSorted((a, b) => rank(a) - rank(b)).forEach(enqueue);
}

/** @param {NamedFile} named */
function enqueue(named) {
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
      await upload(name, file, report, cancel.signal);
      await refreshSources();
      row.remove();
    } catch (error) {
      if (!isAbort(error))
        fill(
          state,
          failure(reasonOf(error), () => {
            row.remove();
            enqueue(named);
          }),
        );
    } finally {
      unfinished -= 1;
    }
  });
}
