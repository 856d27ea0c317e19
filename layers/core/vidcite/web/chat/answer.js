// One answer with its citations, while it streams and once it is whole. The chat, Explain and the admin page share it.

import { json } from "../api/client.js";
import { select } from "../base/controls.js";
import { arrange, fill, h, spoken } from "../base/dom.js";
import { count, placeOf } from "../base/format.js";
import { reelActions } from "../reel/actions.js";
import { openCitation } from "../viewer/opening.js";
import { setCited, spotlight } from "../viewer/state.js";
import { card } from "./card.js";
import { withClaims, withClosingMarkers } from "./claims.js";

/** @typedef {Numbered & { element: HTMLElement }} Card */

/** @param {Citation} citation */
const startOf = (citation) => ("page" in citation ? citation.page : citation.timestamp_range.start_time);

/** @param {Citation} citation */
const identity = ({ id, source_state, source_version }) => `${id} ${source_state} ${source_version}`;

/** @type {Record<string, (a: Numbered, b: Numbered) => number>} */
const ORDERS = {
  number: (a, b) => a.number - b.number,
  relevance: (a, b) => b.citation.relevance_score - a.citation.relevance_score,
  time: (a, b) => startOf(a.citation) - startOf(b.citation),
};

export class AnswerView {
  /** The stored message's path, once there is one. @type {string | null} */
  path = null;
  /** @type {Card[]} */ #cards = [];
  /** @type {Promise<Message> | null} */ #renewal = null;
  #order = "number";
  /** @type {boolean} */ #counted;
  /** @type {AbortSignal} */ #until;
  #text = h("div", { class: "answer-text", dir: "auto" });
  #summary = h("summary");
  #list = h("ol", { class: "cards" });
  #sorter = select(
    "Sort citations",
    [
      ["number", "In order"],
      ["relevance", "By relevance"],
      ["time", "By time"],
    ],
    this.#order,
    (order) => {
      this.#order = order;
      this.#arrange();
    },
  );
  #reel = h("div");
  #citations = h(
    "div",
    { class: "citations", hidden: true },
    h("details", { open: true }, this.#summary, this.#list),
    this.#sorter,
    this.#reel,
  );
  #remarks = h("div", { class: "remarks" });
  #nearest = h("div", { class: "nearest" });
  element = h("div", { class: "answer" }, this.#text, this.#citations, this.#remarks, this.#nearest);

  /**
   * @param {AbortSignal} until
   * @param {{ counted?: boolean }} [options] whether opening a citation counts in the admin's figures
   */
  constructor(until, { counted = false } = {}) {
    this.#counted = counted;
    this.#until = until;
    spotlight.watch(() => this.#light(), until);
  }

  /** @returns {Numbered[]} */
  get citations() {
    return this.#cards;
  }

  /**
   * Adds to the text without redrawing it, so that its markers can be used while it streams.
   * @param {string} text
   */
  append(text) {
    this.#text.append(...withClosingMarkers(text, (number) => this.#marker(number)));
  }

  /** @param {Citation} citation the next in order */
  cite(citation) {
    this.#cards = [...this.#cards, this.#card(this.#cards.length + 1, citation)];
    this.#arrange();
  }

  /** @param {Answer} answer */
  show(answer) {
    this.#cards = answer.citations.map((citation, index) => {
      const shown = this.#cards[index];
      const same = shown && identity(shown.citation) === identity(citation);
      return same ? shown : this.#card(index + 1, citation);
    });
    const markers = () => [...this.#text.querySelectorAll("button")];
    const focused = markers().findIndex((marker) => marker === document.activeElement);
    fill(
      this.#text,
      withClaims(answer, (number) => this.#marker(number)),
    );
    markers()[focused]?.focus({ preventScroll: true });
    this.#arrange();
    this.#light();
    const shown = this.#cards.map(({ citation }) => citation);
    fill(
      this.#reel,
      reelActions(shown, "Answer", this.#until, { numbered: true, onplay: () => setCited(this.#cards) }),
    );
    const uncited = answer.claims.some((claim) => !claim.citations.length);
    fill(
      this.#remarks,
      uncited && h("p", {}, h("span", { class: "uncited" }, "Text like this"), " has no citation behind it."),
      !answer.citations.length && h("p", { class: "no-citations" }, "No citations available"),
    );
    fill(this.#nearest, this.#nearestOf(answer));
  }

  /**
   * What came closest to a question that was declined. These open as citations do, but have no number.
   * @param {Answer} answer
   */
  #nearestOf({ nearest = [] }) {
    const cards = nearest.map((citation, index) =>
      card(
        { citation, open: () => openCitation(citation) },
        { renew: async () => (await this.#renew())?.nearest?.[index], path: () => null },
      ),
    );
    return (
      cards.length > 0 && [
        h("p", {}, h("strong", {}, "Nearest moments"), " These don't answer the question, but may be worth a look."),
        h("ul", { class: "cards", "aria-label": "Nearest moments" }, cards),
      ]
    );
  }

  /** @param {number} number */
  #marker(number) {
    const element = h(
      "button",
      { type: "button", class: "marker", "data-numbers": number, onclick: () => this.#open(number) },
      spoken("["),
      number,
      spoken("]"),
    );
    const citation = this.#cards[number - 1]?.citation;
    element.ariaLabel = `Citation [${number}]`;
    if (citation) element.title = `${citation.title}, ${placeOf(citation)}\n${citation.quote}`;
    return element;
  }

  /**
   * @param {number} number
   * @param {Citation} citation
   * @returns {Card}
   */
  #card(number, citation) {
    const numbered = { number, citation, open: () => this.#open(number) };
    const element = card(numbered, {
      renew: async () => (await this.#renew())?.citations[number - 1],
      path: () => this.path && `${this.path}/citations/${number}`,
    });
    element.dataset.numbers = String(number);
    return { ...numbered, element };
  }

  /** Thumbnails that have expired together share one request. */
  #renew() {
    if (this.path) this.#renewal ??= json(this.path).finally(() => (this.#renewal = null));
    return this.#renewal;
  }

  /** @param {number} number */
  async #open(number) {
    const citation = this.#cards[number - 1]?.citation;
    if (!citation) return;
    setCited(this.#cards);
    await openCitation(citation, { number });
    // A count that is lost is not worth a message.
    if (this.#counted && this.path) json(`${this.path}/citations/${number}/opened`, { method: "POST" }).catch(() => {});
  }

  #arrange() {
    this.#citations.hidden = !this.#cards.length;
    this.#sorter.hidden = this.#cards.length < 2;
    this.#summary.textContent = count(this.#cards.length, "citation");
    arrange(
      this.#list,
      this.#cards.toSorted(ORDERS[this.#order]).map(({ element }) => element),
    );
  }

  /** Ties the citation in the player to its marker, its claim and its card. */
  #light() {
    const number = this.#cards.find(({ citation }) => citation === spotlight.value?.citation)?.number;
    for (const element of this.element.querySelectorAll(".lit")) element.classList.remove("lit");
    for (const element of this.element.querySelectorAll(`[data-numbers~="${number}"]`)) element.classList.add("lit");
  }
}
