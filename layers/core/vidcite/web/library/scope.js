// Which sources a question goes to: those that pass the filters and are ticked.

import { Signal } from "../base/signal.js";
import { readySources, sources } from "./sources.js";

/**
 * @typedef {object} Choice
 * @property {string[]} tags in lower case
 * @property {string} from
 * @property {string} to
 * @property {string} [speaker] whose words alone count
 * @property {string[] | null} only the ticked sources' ids; null for all, also those added later
 */

export const choice = new Signal(choiceOf({}));

/**
 * @param {Scope} scope
 * @returns {Choice}
 */
export function choiceOf({ tags, recorded_from, recorded_to, source_ids, speaker }) {
  return {
    tags: tags?.map((tag) => tag.toLowerCase()) ?? [],
    from: recorded_from ?? "",
    to: recorded_to ?? "",
    speaker: speaker ?? "",
    only: source_ids ?? null,
  };
}

/** @param {Partial<Choice>} changes */
export function choose(changes) {
  choice.value = { ...choice.value, ...changes };
}

/** @param {Source} source */
export function isTicked({ id }) {
  return choice.value.only?.includes(id) ?? true;
}

/**
 * @param {Source[]} some
 * @param {boolean} ticked
 */
export function tick(some, ticked) {
  const changed = new Set(some.map(({ id }) => id));
  const only = readySources().filter((source) => (changed.has(source.id) ? ticked : isTicked(source)));
  choose({ only: only.length === readySources().length ? null : only.map(({ id }) => id) });
}

/** @param {Source} source */
export function chooseOnly(source) {
  choose({ only: [source.id] });
}

/**
 * The server's rule: any of the tags, and the day of recording, or else of adding.
 * @param {Source} source
 */
export function passesFilters(source) {
  const { tags, from, to } = choice.value;
  const day = (source.recorded_at ?? source.added_at).slice(0, 10);
  const tagged = !tags.length || source.tags.some((tag) => tags.includes(tag.toLowerCase()));
  return tagged && from <= day && (!to || day <= to);
}

export function chosenSources() {
  return readySources().filter((source) => passesFilters(source) && isTicked(source));
}

/**
 * @param {Choice} chosen
 * @returns {Scope}
 */
export function scopeOf({ tags, from, to, only, speaker }) {
  return { tags, recorded_from: from || null, recorded_to: to || null, source_ids: only, speaker: speaker || null };
}

/** As a question is sent: a ticked source that has been removed since is left out. */
export function currentScope() {
  return scopeOf({ ...choice.value, only: choice.value.only && chosenSources().map(({ id }) => id) });
}

/** @param {() => void} watcher called now, and whenever the sources or the choice among them change */
export function watchScope(watcher) {
  sources.watch(watcher);
  choice.watch(watcher);
}
