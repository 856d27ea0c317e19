// A PDF's page as it is drawn, with the cited passage marked on it and enlarged to fill the viewer's width.

import { fetchLink } from "../api/http.js";
import { iconButton } from "../base/controls.js";
import { fill, h } from "../base/dom.js";
import { isAbort, reasonOf } from "../base/tasks.js";
import { locate, SCALE } from "./locate.js";
import { citedPassages, followPlace, reveal } from "./page-place.js";

/** @import { Box, CharacterBox } from "./locate.js" */

const MARGIN = 1.06; // Of the width that is fitted.
const LINE_PIXELS = 19; // A line of this height is read with ease, so fitting stops there.
const [LEAST_ZOOM, MOST_ZOOM, ZOOM_STEP] = [1, 6, 1.25];
const NOT_FOUND = "The passage could not be found in the page's picture.";

/**
 * @param {Page} page
 * @param {AbortSignal} until
 */
export async function pagePicture(page, until) {
  const [picture, { characters, problem }] = await Promise.all([loadPicture(page, until), loadCharacters(page, until)]);
  const lines = locate(page.passages, characters);
  const marks = h("div");
  const sheet = h("div", { class: "sheet" }, picture, marks);
  const scroller = h("div", { class: "scroll sheets", tabindex: 0, role: "group", "aria-label": "Page" }, sheet);
  const note = h("p", { class: "notice", hidden: true }, `${problem ?? NOT_FOUND} Text shows it.`);
  let zoom = LEAST_ZOOM;

  /** @param {number} wanted */
  function zoomTo(wanted) {
    const [{ clientWidth, clientHeight, scrollLeft, scrollTop }, before] = [scroller, zoom];
    zoom = Math.min(Math.max(wanted, LEAST_ZOOM), MOST_ZOOM);
    sheet.style.setProperty("--zoom", String(zoom));
    /** @type {(scrolled: number, size: number) => number} */
    const aboutTheMiddle = (scrolled, size) => ((scrolled + size / 2) * zoom) / before - size / 2;
    scroller.scrollTo(aboutTheMiddle(scrollLeft, clientWidth), aboutTheMiddle(scrollTop, clientHeight));
  }

  /** @param {Box[]} boxes */
  function fit(boxes) {
    const width = Math.max(...boxes.map((box) => box.right)) - Math.min(...boxes.map((box) => box.left));
    const heights = boxes.map((box) => box.bottom - box.top).sort((a, b) => a - b);
    const height = (scroller.clientWidth * picture.naturalHeight) / picture.naturalWidth;
    const line = ((heights[heights.length >> 1] ?? 0) / SCALE) * height;
    zoomTo(Math.min(SCALE / (width * MARGIN), LINE_PIXELS / line));
  }

  /** @param {Passage | undefined} wanted */
  function show(wanted) {
    /** @param {Passage[]} passages */
    const boxesOf = (passages) => passages.flatMap((passage) => lines.get(passage) ?? []);
    const cited = citedPassages(page);
    const marked = boxesOf(cited).map((box) => h("mark", placed(box)));
    note.hidden = !cited.length || marked.length > 0;
    fill(marks, marked);
    if (!wanted || !scroller.clientWidth) return;
    if (cited.includes(wanted) && marked.length) {
      fit(boxesOf(cited));
      reveal(scroller, marked);
    } else {
      reveal(
        scroller,
        boxesOf([wanted]).map((box) => marks.appendChild(h("span", placed(box)))),
      );
    }
  }
  followPlace(page, scroller, show, until);

  const tools = h(
    "div",
    { class: "sheet-tools" },
    iconButton("Zoom out of the page", "minus", () => zoomTo(zoom / ZOOM_STEP)),
    iconButton("Zoom into the page", "plus", () => zoomTo(zoom * ZOOM_STEP)),
  );
  return [note, scroller, tools];
}

/** @param {Box} box */
function placed({ left, top, right, bottom }) {
  return { "--left": left / SCALE, "--top": top / SCALE, "--right": right / SCALE, "--bottom": bottom / SCALE };
}

/**
 * @param {Page} page
 * @param {AbortSignal} signal
 */
async function loadPicture({ number, picture_url }, signal) {
  const picture = h("img", { alt: `Page ${number}. Text has its words.`, src: picture_url });
  await picture.decode().catch(async () => {
    await fetchLink(picture.src, { signal }); // It throws the server's own message.
    throw new Error("The page can't be shown. Text has its words.");
  });
  return picture;
}

/**
 * The page is worth showing without them.
 * @param {Page} page
 * @param {AbortSignal} signal
 * @returns {Promise<{ characters: CharacterBox[], problem?: string }>}
 */
async function loadCharacters({ boxes_url }, signal) {
  try {
    return await (await fetchLink(boxes_url ?? "", { signal })).json();
  } catch (error) {
    if (isAbort(error)) throw error;
    return { characters: [], problem: `The passage can't be marked here: ${reasonOf(error)}` };
  }
}
