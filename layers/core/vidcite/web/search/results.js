// A term's mentions: each source with its count, and under it a row for each sentence or slide.

import { json } from "../api/client.js";
import { button, nothingYet } from "../base/controls.js";
import { fill, h } from "../base/dom.js";
import { clock, count, dayOf, facts, placeOf } from "../base/format.js";
import { finder, withSpansMarked } from "../base/matching.js";
import { findSource } from "../library/sources.js";
import { reelActions } from "../reel/actions.js";
import { openCitation } from "../viewer/opening.js";
import { mentioned } from "../viewer/state.js";

const FIRST_PAGE = 100;
const LARGEST_PAGE = 500; // MAX_MENTIONS_PAGE in domain/limits.py

/**
 * The first page names every source. The rest of a source's mentions are fetched when it is opened or they are asked for.
 * @param {string} query
 * @param {Scope} scope
 * @param {AbortSignal} signal
 */
export async function mentionList(query, scope, signal) {
  /** @type {MentionPage} */
  const first = await json("mentions", { body: { ...scope, query, limit: FIRST_PAGE }, signal });
  if (!first.total) {
    const help = "No sentence or slide has these very words. “Best matches” also finds other words for the same thing.";
    return nothingYet("search", "No mention", help);
  }
  const find = finder(query);
  const groups = new Map(
    first.sources.map((source) => {
      const { source_id: id } = source;
      const known = first.citations.filter(({ source_id }) => source_id === id);
      const rest = () => allMentions({ ...scope, source_ids: [id], query }, signal);
      return [id, sourceGroup(source, known, rest, find)];
    }),
  );
  mentioned.value = { term: query, within: async (id) => (await groups.get(id)?.all()) ?? [] };
  const all = async () => (first.next_cursor ? allMentions({ ...scope, query }, signal) : first.citations);
  const reel = reelActions(first.citations, query, signal, { all });
  const summary = `${count(first.total, "mention")} in ${count(first.sources.length, "source")}`;
  return [
    h("div", { class: "search-summary" }, h("p", { role: "status" }, summary), reel),
    [...groups.values()].map(({ element }) => element),
  ];
}

/**
 * @param {object} request
 * @param {AbortSignal} signal
 */
async function allMentions(request, signal) {
  const citations = [];
  let cursor = null;
  do {
    /** @type {MentionPage} */
    const page = await json("mentions", { body: { ...request, limit: LARGEST_PAGE, cursor }, signal });
    citations.push(...page.citations);
    cursor = page.next_cursor;
  } while (cursor);
  return citations;
}

/**
 * @param {MentionPage["sources"][number]} counted
 * @param {Citation[]} known
 * @param {() => Promise<Citation[]>} fetchAll
 * @param {ReturnType<typeof finder>} find
 */
function sourceGroup({ source_id: id, title, count: total }, known, fetchAll, find) {
  const source = findSource(id);
  const list = h("ol");
  /** @type {Promise<Citation[]> | null} */
  let whole = known.flatMap(({ quote }) => find(quote)).length >= total ? Promise.resolve(known) : null;
  const more = button(`Show all ${total.toLocaleString()}`, "chevron", all, { hidden: Boolean(whole) });

  /** @param {Citation[]} citations Rows that are already there stay, and so keep the focus. */
  function show(citations) {
    list.append(...citations.slice(list.children.length).map((citation) => resultRow(citation, find)));
  }

  async function all() {
    try {
      const citations = await (whole ??= fetchAll());
      show(citations);
      more.hidden = true;
      return citations;
    } catch (error) {
      whole = null;
      throw error;
    }
  }

  show(known);
  const element = h("details", { open: known.length > 0, ontoggle: () => list.children.length || all() });
  const head = [h("strong", { dir: "auto" }, title), h("small", {}, source && dayOf(source))];
  fill(element, h("summary", {}, head, h("span", { class: "badge" }, count(total, "mention"))), list, more);
  return { element, all };
}

/**
 * @param {Citation} citation
 * @param {ReturnType<typeof finder>} find
 * @param {{ titled?: boolean }} [options]
 */
export function resultRow(citation, find, { titled = false } = {}) {
  const onPage = "page" in citation;
  const who = facts(
    titled && citation.title,
    citation.modality === "frame" ? "On screen" : !onPage && citation.speaker,
  );
  const text = citation.quote || `A model's description: ${citation.description}`;
  return h(
    "li",
    {},
    h(
      "button",
      { type: "button", class: "line", onclick: () => openCitation(citation) },
      h("span", {}, onPage ? placeOf(citation) : clock(citation.timestamp_range.start_time)),
      h("span", { dir: "auto" }, who && h("b", {}, who), withSpansMarked(text, find(text))),
    ),
  );
}
