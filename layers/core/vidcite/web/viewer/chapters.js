// The list of a source's chapters.

import { nothingYet } from "../base/controls.js";
import { h } from "../base/dom.js";
import { clock, pagePlace } from "../base/format.js";
import { turnTo } from "./opening.js";
import { seek } from "./playback.js";
import { anchor, offsetInPage, position } from "./state.js";

/**
 * @param {Chapter[]} chapters
 * @param {AbortSignal} until
 */
export function chapterList(chapters, until) {
  if (!chapters.length) return nothingYet("transcript", "No chapters", "This source has no text to find them in.");
  const buttons = chapters.map(({ title, start_time, end_time, page, page_label, start_index }) =>
    h(
      "button",
      {
        type: "button",
        class: "line",
        onclick: () => (page ? turnTo(page, start_index ?? 0) : seek(start_time, true)),
      },
      h("time", {}, page ? pagePlace(page_label ?? page) : clock(start_time)),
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
  /** @param {Chapter} chapter */
  const begun = ({ start_time, page, start_index }) =>
    page === position.value ? (start_index ?? 0) <= offsetInPage() : (page ?? start_time) <= position.value;
  function mark() {
    const at = chapters.findLastIndex(begun);
    buttons.forEach((element, index) => (element.ariaCurrent = index === at ? "true" : null));
  }
  position.watch(mark, until);
  anchor.watch(mark, until);
  return h(
    "ol",
    { class: "scroll chapters", "aria-label": "Chapters" },
    buttons.map((element) => h("li", {}, element)),
  );
}
