// Find in a transcript: a box that counts the mentions of the typed words, marks them, and steps through them.

import { iconButton } from "../base/controls.js";
import { h } from "../base/dom.js";
import { finder } from "../base/matching.js";
import { seek } from "./playback.js";
import { foundInTranscript, playing, position } from "./state.js";

/**
 * The words are marked with the CSS Custom Highlight API, which leaves the rows' own elements alone.
 * @param {Sentence[]} sentences
 * @param {HTMLElement[]} rows one for each sentence
 * @param {HTMLElement} scroller
 * @param {() => void} follow brings the sentence at the playhead into view
 * @param {AbortSignal} until
 */
export function findBar(sentences, rows, scroller, follow, until) {
  const box = h("input", { type: "text", dir: "auto", "aria-label": "Find in the transcript", placeholder: "Find…" });
  const tally = h("span", { class: "pager", role: "status" });
  const steps = [
    iconButton("Previous match", "previous", () => step(-1)),
    iconButton("Next match", "next", () => step(1)),
  ];
  let find = finder("");
  /** @type {Sentence[]} */
  let found = [];
  let at = -1;

  function paint() {
    const marks = new Highlight();
    const wanted = new Set(found);
    for (const row of rows.filter((_, index) => wanted.has(/** @type {Sentence} */ (sentences[index])))) {
      const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
      for (let node = texts.nextNode(); node; node = texts.nextNode()) {
        if (node.parentElement?.closest("button, b")) continue;
        for (const [startOffset, endOffset] of find(node.nodeValue ?? ""))
          marks.add(new StaticRange({ startContainer: node, startOffset, endContainer: node, endOffset }));
      }
    }
    CSS.highlights.set("found", marks);
  }

  function tell() {
    const which = at < 0 ? `${found.length} found` : `${at + 1} of ${found.length}`;
    tally.textContent = box.value.trim() && which;
    for (const each of steps) each.hidden = !found.length;
  }

  function search() {
    find = finder(box.value);
    found = sentences.flatMap((sentence) => find(sentence.text).map(() => sentence));
    at = -1;
    foundInTranscript.value = box.value.trim() ? { term: box.value.trim(), spans: found } : null;
    paint();
    tell();
  }

  /** @param {1 | -1} by The first step starts from the playhead. */
  function step(by) {
    const ahead = found.filter(({ start_time }) => start_time < position.value).length;
    at = ((at < 0 ? ahead + Math.min(by, 0) : at + by) + found.length) % found.length;
    const sentence = found[at];
    if (!sentence) return;
    seek(sentence.start_time, playing.value);
    follow();
    tell();
  }

  box.addEventListener("input", search);
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) step(event.shiftKey ? -1 : 1);
    if (event.key !== "Escape") return;
    box.value = "";
    search();
  });
  // A citation's marks replace a row's text nodes.
  const changes = new MutationObserver(() => found.length && paint());
  changes.observe(scroller, { childList: true, subtree: true });
  until.addEventListener("abort", () => {
    changes.disconnect();
    CSS.highlights.delete("found");
    foundInTranscript.value = null;
  });
  tell();
  return h("div", { class: "find-bar" }, box, tally, steps);
}
