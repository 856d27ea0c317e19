// The widget's player. It shows one citation: its clip, its sound, its YouTube embed, its page or only its words.

import { failure, iconButton, outsideLink } from "../base/controls.js";
import { fill, focusedBeside, h } from "../base/dom.js";
import { facts, GONE, placeOf } from "../base/format.js";
import { Signal } from "../base/signal.js";
import { youtubeFrame } from "../base/youtube.js";

const UNPLAYABLE = "This can't be shown just now.";

/**
 * A visitor has no list of sources, so the links tell.
 * @param {Citation} citation
 * @returns {Source["kind"]}
 */
export function kindOf(citation) {
  const urls = citation.source_urls;
  if ("page" in citation) return "document";
  return urls.frame ? "video" : urls.audio ? "audio" : urls.youtube ? "youtube" : "transcript";
}

/** @param {Citation} citation */
export function youtubeLink(citation) {
  return outsideLink("Watch on YouTube", citation.source_urls.youtube);
}

export class CitationPlayer {
  /** @type {Surroundings["spotlight"]} */
  spotlight = new Signal(/** @type {{ citation: Citation, number?: number } | null} */ (null));
  element = h("section", {
    class: "player",
    "aria-label": "Player",
    tabindex: -1,
    hidden: true,
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== "Escape") return;
      event.preventDefault(); // Or a dialog around the widget would close too.
      event.stopPropagation();
      this.#dismiss();
    },
  });
  /** @type {Element | null} */ #opener = null;

  /**
   * @param {Citation} citation
   * @param {{ number?: number, renew: Renew }} context
   */
  open(citation, { number, renew }) {
    const stage = h("div", { class: "stage" });
    const { title, quote, description, source_state: state } = citation;
    const focused = focusedBeside(this.element);
    if (!this.element.contains(focused)) this.#opener = focused;
    this.spotlight.value = { citation, number };
    fill(
      this.element,
      h(
        "div",
        { class: "player-head" },
        number && h("span", { class: "number" }, number),
        h("h3", { dir: "auto" }, title),
        iconButton("Close the player", "close", () => this.#dismiss()),
        h("small", { dir: "auto" }, facts(placeOf(citation), "speaker" in citation && citation.speaker)),
      ),
      stage,
      quote && h("blockquote", { dir: "auto" }, quote),
      description &&
        h("p", { class: "card-description" }, h("b", {}, "A model's description, not a quote: "), description),
      youtubeLink(citation),
    );
    this.element.hidden = false;
    this.element.scrollTop = 0;
    if (state === "current") show(stage, citation, renew);
    else fill(stage, failure(GONE[state]));
    this.element.focus({ preventScroll: true });
    this.#opener?.scrollIntoView({ block: "nearest" }); // The player has taken some of the conversation's room.
  }

  close() {
    fill(this.element);
    this.element.hidden = true;
    this.spotlight.value = null;
  }

  #dismiss() {
    this.close();
    if (this.#opener instanceof HTMLElement) this.#opener.focus();
  }
}

/**
 * A link that fails has most likely expired, so it is renewed once before the visitor is told.
 * @param {HTMLElement} stage
 * @param {Citation} citation
 * @param {Renew} renew
 * @param {boolean} [renewed]
 */
function show(stage, citation, renew, renewed = false) {
  async function again() {
    const fresh = await renew().catch(() => undefined);
    if (!stage.isConnected) return;
    if (!fresh) fill(stage, failure(UNPLAYABLE, again));
    else if (fresh.source_state === "current") show(stage, fresh, renew, true);
    else fill(stage, failure(GONE[fresh.source_state]));
  }
  const media = mediaOf(citation);
  media?.addEventListener("error", () => (renewed ? fill(stage, failure(UNPLAYABLE, again)) : again()));
  fill(stage, media);
}

/**
 * Each link opens just the cited span. Captions alone, and documents other than PDFs, have nothing but their words.
 * @param {Citation} citation
 */
function mediaOf(citation) {
  const { title, source_urls: urls } = citation;
  const label = `${title}, ${placeOf(citation)}`;
  const playing = { controls: true, autoplay: true, "aria-label": label };
  const picture = urls.picture ?? urls.frame;
  if (urls.video) return h("video", { ...playing, playsinline: true, poster: urls.thumbnail, src: urls.video });
  if (urls.audio) return h("audio", { ...playing, src: urls.audio });
  if (urls.youtube && !("page" in citation)) {
    const { start_time: start, end_time: end } = citation.timestamp_range;
    return youtubeFrame(urls.youtube, title, { start, end, play: true });
  }
  return picture ? h("img", { src: picture, alt: label }) : null;
}
