// A page as its stored words, with the cited passage marked.

import { nothingYet } from "../base/controls.js";
import { h } from "../base/dom.js";
import { citedPassages, followPlace, reveal } from "./page-place.js";

/**
 * @param {Page} page
 * @param {AbortSignal} until
 */
export function pageText(page, until) {
  const { passages } = page;
  if (!passages.length) return nothingYet("document", "No text", "Nothing could be read on this page.");
  const elements = new Map(passages.map((passage) => [passage, h("span", {}, passage.text)]));
  const text = h("article", { class: "scroll page-text", tabindex: 0, "aria-label": `Page ${page.number}` });
  /** @type {Passage | undefined} */
  let before;
  for (const [passage, element] of elements) {
    // One character lies between the sentences of a paragraph, and more between paragraphs.
    const goesOn =
      before && !before.heading_level && !passage.heading_level && passage.start_index - before.end_index < 2;
    if (goesOn) text.lastElementChild?.append(" ", element);
    else text.append(h(passage.heading_level ? "h3" : "p", { dir: "auto" }, element));
    before = passage;
  }

  /** @type {Passage[]} */
  let marked = [];
  /** @param {Passage | undefined} wanted */
  function show(wanted) {
    for (const passage of marked) elements.get(passage)?.replaceChildren(passage.text);
    marked = citedPassages(page);
    for (const passage of marked) elements.get(passage)?.replaceChildren(h("mark", {}, passage.text));
    const shown = !wanted ? [] : marked.includes(wanted) ? marked : [wanted];
    reveal(
      text,
      shown.flatMap((passage) => elements.get(passage) ?? []),
    );
  }
  followPlace(page, text, show, until);
  return text;
}
