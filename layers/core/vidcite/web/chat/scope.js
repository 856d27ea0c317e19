// What a question is put to: the conversation's choice of sources, or the one that it points at.

import { json } from "../api/client.js";
import { session } from "../api/session.js";
import { h } from "../base/dom.js";
import { count, facts } from "../base/format.js";
import { icon } from "../base/icons.js";
import { choice, choiceOf, chosenSources, currentScope, scopeOf, watchScope } from "../library/scope.js";
import { readySources } from "../library/sources.js";
import { current } from "../viewer/state.js";

const POINTS_AT_ONE = /\bthis (video|recording|lecture|talk|meeting|podcast|document|paper|pdf)\b/i;
const POINTS_AT_A_TIME = /\b(at|around|from|after|before) \d+:\d\d\b/i;

/** @param {string} question */
export const pointsAtOne = (question) => POINTS_AT_ONE.test(question) || POINTS_AT_A_TIME.test(question);

/**
 * "This video", or "at 0:45", is about the one that is open, if it is among the chosen.
 * @param {string} question
 */
function sourceMeantBy(question) {
  const open = chosenSources().find(({ id }) => id === current.value?.id);
  return POINTS_AT_ONE.test(question) || (open?.duration && POINTS_AT_A_TIME.test(question)) ? open : undefined;
}

/**
 * @param {string} question
 * @returns {Scope}
 */
export function scopeMeantBy(question) {
  const meant = sourceMeantBy(question);
  return meant ? { source_ids: [meant.id], speaker: choice.value.speaker || null } : currentScope();
}

/** @type {import("./composer.js").ScopeLabel} */
export const scopeLabel = {
  element: h("span", { class: "scope" }),

  describe(draft) {
    const [chosen, all, meant] = [chosenSources().length, readySources().length, sourceMeantBy(draft)];
    const counted = chosen === all ? count(all, "source") : `${chosen} of ${count(all, "source")}`;
    const text = facts(meant ? `Only ${meant.title}` : counted, choice.value.speaker);
    this.element.replaceChildren(icon("sources"), h("span", { dir: "auto" }, text));
    this.element.classList.toggle("narrowed", Boolean(meant || choice.value.speaker) || chosen < all);
    return all && !chosen ? "Choose at least one source first." : "";
  },

  watch(onchange) {
    watchScope(onchange);
    current.watch(onchange);
  },
};

/** Before there is a conversation, the tab keeps the choice. */
const storedChoice = () => `vidcite.choice.${session.library}`;
/** The scope that the server holds for the conversation, as JSON. */
let saved = "";
let saving = Promise.resolve();

export function restoreChoice() {
  const stored = sessionStorage.getItem(storedChoice());
  if (stored) choice.value = JSON.parse(stored);
  choice.watch((latest) => sessionStorage.setItem(storedChoice(), JSON.stringify(latest)));
}

/** @param {Scope} scope a conversation's, which becomes the choice */
export function adoptScope(scope) {
  saved = JSON.stringify(scopeOf(choiceOf(scope)));
  choice.value = choiceOf(scope);
}

/**
 * Stores the choice with the conversation, in the order of the changes. One that is lost is sent with the next question.
 * @param {string | null} id
 * @param {Scope} [asked] what a question has just stored in its place
 */
export function saveChoice(id, asked) {
  const scope = scopeOf(choice.value);
  const same = JSON.stringify(scope) === (asked ? JSON.stringify(asked) : saved);
  saved = JSON.stringify(scope);
  if (!id || same) return;
  saving = saving.then(() => json(`conversations/${id}`, { method: "PATCH", body: { scope } }).catch(() => {}));
}
