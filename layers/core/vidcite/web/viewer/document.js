// A document in the viewer: the PDF at its page, or a page's text with the cited passage marked.

import { json } from "../api/client.js";
import { iconButton, load, nothingYet } from "../base/controls.js";
import { h } from "../base/dom.js";
import { icon } from "../base/icons.js";
import { succession } from "../base/tasks.js";
import { chaptersOf, renewed } from "../library/sources.js";
import { chapterList } from "./chapters.js";
import { spanBar } from "./span-bar.js";
import { position, spotlight } from "./state.js";
import { tabbed } from "./tabs.js";

/**
 * @param {Source} source
 * @param {AbortSignal} until
 */
export function documentView(source, until) {
  const isPdf = source.media_type === "application/pdf";
  const tools = pager(source, isPdf, until);

  /** @param {(page: number, signal: AbortSignal) => Promise<Child>} draw */
  const paged = (draw) => ({
    tools,
    async make() {
      const panel = h("div", { class: "page" });
      const next = succession();
      until.addEventListener("abort", next);
      position.watch((page) => {
        const signal = next();
        load(panel, "Opening the page…", () => draw(page, signal));
      }, until);
      return panel;
    },
  });

  /** @param {number} page */
  function turnTo(page) {
    position.value = page;
    tabs.showFirst();
  }

  // Phones have no viewer to show a PDF within a page, or one that ignores the page number, and no room for it.
  const framed = isPdf && navigator.pdfViewerEnabled && matchMedia("(hover: hover) and (width >= 820px)").matches;
  const tabs = tabbed({
    ...(framed && { PDF: paged((page, signal) => pdfFrame(source, page, signal)) }),
    Text: paged((page, signal) => pageText(source, page, signal)),
    Chapters: { make: async () => chapterList(await chaptersOf(source), until, turnTo) },
  });
  return [spanBar(false, until), tabs.element];
}

/**
 * @param {Source} source
 * @param {boolean} isPdf
 * @param {AbortSignal} until
 */
function pager(source, isPdf, until) {
  const pages = source.page_count ?? 1;
  const back = iconButton("Previous page", "previous", () => (position.value -= 1));
  const forth = iconButton("Next page", "next", () => (position.value += 1));
  const words = h("span", { class: "pager", "aria-live": "polite" });
  /** @param {Source} signed */
  const address = (signed) => `${signed.media_url}${isPdf ? `#page=${position.value}` : ""}`;
  const label = "Open the original in a new tab";
  const original = h(
    "a",
    { class: "icon-button", target: "_blank", rel: "noopener", "aria-label": label, title: label },
    icon("outside"),
  );
  original.addEventListener("click", async (event) => {
    event.preventDefault();
    open(address(await renewed(source)), "_blank", "noopener");
  });
  position.watch((page) => {
    words.textContent = `Page ${page} of ${pages}`;
    back.disabled = page <= 1;
    forth.disabled = page >= pages;
    original.href = address(source);
  }, until);
  return [back, words, forth, original];
}

/**
 * A new frame each time: PDF viewers don't follow a change of the fragment.
 * @param {Source} source
 * @param {number} page
 * @param {AbortSignal} signal
 */
async function pdfFrame(source, page, signal) {
  const { media_url } = await renewed(source, signal);
  return h("iframe", { title: `${source.title}, page ${page}`, src: `${media_url}#page=${page}&view=FitH&navpanes=0` });
}

/**
 * @param {Source} source
 * @param {number} page
 * @param {AbortSignal} signal
 */
async function pageText(source, page, signal) {
  /** @type {{ passages: Passage[] }} */
  const { passages } = await json(`sources/${source.id}/pages/${page}`, { signal });
  if (!passages.length) return nothingYet("document", "No text", "Nothing could be read on this page.");
  const sentences = passages.map((passage) => ({ passage, element: h("span") }));
  const text = h("article", { class: "scroll page-text", tabindex: 0, "aria-label": `Page ${page}` });
  for (const [index, { passage, element }] of sentences.entries()) {
    const before = passages[index - 1];
    // One character lies between the sentences of a paragraph, and more between paragraphs.
    const goesOn =
      before && !before.heading_level && !passage.heading_level && passage.start_index - before.end_index < 2;
    if (goesOn) text.lastElementChild?.append(" ", element);
    else text.append(h(passage.heading_level ? "h3" : "p", { dir: "auto" }, element));
  }
  spotlight.watch((lit) => {
    const span = lit && "page" in lit.citation && lit.citation.page === page ? lit.citation : null;
    for (const { passage, element } of sentences) {
      const within = span && passage.start_index < span.end_index && passage.end_index > span.start_index;
      element.replaceChildren(within ? h("mark", {}, passage.text) : passage.text);
    }
    requestAnimationFrame(() => text.querySelector("mark")?.scrollIntoView({ block: "center" }));
  }, signal);
  return text;
}
