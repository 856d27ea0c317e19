// Which sources a question goes to: those that pass the filters and are ticked.

import { Signal } from "../base/signal.js";
import { readySources, sources } from "./sources.js";

/** @typedef {{ tags: string[], from: string, to: string, unticked: Set<string> }} Choice Tags are in lower case. */

export const choice = new Signal(/** @type {Choice} */ ({ tags: [], from: "", to: "", unticked: new Set() }));

/** @param {Partial<Choice>} changes */
export function choose(changes) {
  choice.value = { ...choice.value, ...changes };
}

/**
 * @param {Source[]} some
 * @param {boolean} ticked
 */
export function tick(some, ticked) {
  const unticked = new Set(choice.value.unticked);
  for (const { id } of some) unticked[ticked ? "delete" : "add"](id);
  choose({ unticked });
}

/** @param {Source} source */
export function chooseOnly(source) {
  choose({ unticked: new Set(sources.value.map(({ id }) => id).filter((id) => id !== source.id)) });
}

/**
 * The server's rule: any of the tags, and the UTC day of recording, or else of adding.
 * @param {Source} source
 */
export function passesFilters(source) {
  const { tags, from, to } = choice.value;
  const day = new Date(source.recorded_at ?? source.added_at).toISOString().slice(0, 10);
  const tagged = !tags.length || source.tags.some((tag) => tags.includes(tag.toLowerCase()));
  return tagged && from <= day && (!to || day <= to);
}

export function chosenSources() {
  return readySources().filter((source) => passesFilters(source) && !choice.value.unticked.has(source.id));
}

/** @returns {Scope} */
export function currentScope() {
  const { tags, from, to, unticked } = choice.value;
  if (readySources().some(({ id }) => unticked.has(id))) return { source_ids: chosenSources().map(({ id }) => id) };
  return { tags: tags.length ? tags : undefined, recorded_from: from || undefined, recorded_to: to || undefined };
}

/** @param {() => void} watcher called now, and whenever the sources or the choice among them change */
export function watchScope(watcher) {
  sources.watch(watcher);
  choice.watch(watcher);
}
