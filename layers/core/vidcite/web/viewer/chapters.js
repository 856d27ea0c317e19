// The list of a source's chapters.

import { nothingYet } from "../base/controls.js";
import { h } from "../base/dom.js";
import { clock } from "../base/format.js";
import { seek } from "./playback.js";
import { position } from "./state.js";

/**
 * @param {Chapter[]} chapters
 * @param {AbortSignal} until
 * @param {(page: number) => void} [onpage] turns to a document's chapter
 */
export function chapterList(chapters, until, onpage) {
  if (!chapters.length) return nothingYet("transcript", "No chapters", "This source has no text to find them in.");
  const buttons = chapters.map(({ title, start_time, end_time, page }) =>
    h(
      "button",
      { type: "button", class: "line", onclick: () => (page ? onpage?.(page) : seek(start_time, true)) },
      h("time", {}, page ? `p. ${page}` : clock(start_time)),
      h("strong", { dir: "auto" }, title),
      !page &&
        h(
          "small",
          {},
          end_time - start_time < 90
            ? `${Math.round(end_time - start_time)} s`
            : `${Math.round((end_time - start_time) / 60)} min`,
        ),
    ),
  );
  position.watch((place) => {
    const at = chapters.findLastIndex((chapter) => (chapter.page ?? chapter.start_time) <= place);
    buttons.forEach((element, index) => (element.ariaCurrent = index === at ? "true" : null));
  }, until);
  return h(
    "ol",
    { class: "scroll chapters", "aria-label": "Chapters" },
    buttons.map((element) => h("li", {}, element)),
  );
}
