// What both views of a page follow: which passages are cited, and which must be in sight.

import { anchor, spotlight } from "./state.js";

/** @param {Page} page */
export function citedPassages({ number, passages }) {
  const span = spotlight.value?.citation;
  if (!span || !("page" in span) || span.page !== number) return [];
  return passages.filter((each) => each.start_index < span.end_index && each.end_index > span.start_index);
}

/**
 * Calls `show` with the passage at the anchor whenever that or the citation changes, and when `scroller` is laid out
 * anew, since a hidden element can't be scrolled.
 * @param {Page} page
 * @param {HTMLElement} scroller
 * @param {(passage: Passage | undefined) => void} show
 * @param {AbortSignal} until
 */
export function followPlace(page, scroller, show, until) {
  function follow() {
    const place = anchor.value;
    show(place?.page === page.number ? page.passages.find((each) => each.end_index > place.offset) : undefined);
  }
  anchor.watch(follow, until);
  spotlight.watch(follow, until);
  const resizes = new ResizeObserver(follow);
  resizes.observe(scroller, { box: "border-box" });
  until.addEventListener("abort", () => resizes.disconnect());
}

/**
 * Puts the elements in the middle of the scroller, or their start at its top if they don't fit.
 * @param {HTMLElement} scroller
 * @param {Element[]} elements
 */
export function reveal(scroller, elements) {
  if (!elements.length) return;
  const boxes = elements.map((element) => element.getBoundingClientRect());
  const frame = scroller.getBoundingClientRect();
  /** @type {(from: "top" | "left", to: "bottom" | "right", room: number) => number} */
  const shift = (from, to, room) => {
    const [start, end] = [Math.min(...boxes.map((box) => box[from])), Math.max(...boxes.map((box) => box[to]))];
    // A passage that runs on into the next column starts at its first line, and not at its topmost.
    return end - start > room ? (boxes[0]?.[from] ?? start) - frame[from] : (start + end - room) / 2 - frame[from];
  };
  scroller.scrollBy(shift("left", "right", scroller.clientWidth), shift("top", "bottom", scroller.clientHeight));
}
