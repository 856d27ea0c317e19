// What the widget shows: the web app's thread and composer, beside a small player.

import { hasStatus } from "../api/http.js";
import { button, failure, nothingYet } from "../base/controls.js";
import { fill, h } from "../base/dom.js";
import { isAbort, reasonOf } from "../base/tasks.js";
import { composer } from "../chat/composer.js";
import { CAUTION, Thread } from "../chat/thread.js";
import { CitationPlayer, kindOf, youtubeLink } from "./player.js";
import { Visitor } from "./visitor.js";

/**
 * @typedef {object} Settings
 * @property {URL} server
 * @property {string} library
 * @property {string} key
 * @property {string} heading
 * @property {Scope} scope
 */

const INVITATION = "Every answer points to the moment or the page that it comes from.";
const KEPT = "The site's owner can read this chat.";

/**
 * @param {Settings} settings
 * @param {AbortSignal} until the element leaves the page or its attributes change
 */
export function widget(settings, until) {
  const visitor = new Visitor(settings);
  const player = new CitationPlayer();
  /** @type {Surroundings} */
  const surroundings = {
    request: visitor.request,
    spotlight: player.spotlight,
    open: (citation, context) => player.open(citation, context),
    kindOf,
    cardActions: youtubeLink,
    collapsed: true,
  };
  const thread = new Thread(surroundings, {
    retry: (question, _, retried) => ask(question, retried),
    reveal: (turn) => scroll.scrollTo({ top: turn.offsetTop }), // scrollIntoView would move the page too.
  });
  const invitation = nothingYet("chat", "What would you like to know?", INVITATION);
  const scroll = h(
    "div",
    { class: "scroll", tabindex: 0, role: "group", "aria-label": "Conversation" },
    thread.element,
    invitation,
  );
  const form = composer(ask, thread.answering, "Your question…");
  const fresh = button("New chat", "plus", () => {
    player.close();
    thread.reset(null);
    form.querySelector("textarea")?.focus();
  });

  /**
   * @param {string} question
   * @param {string} [retried]
   */
  function ask(question, retried) {
    return thread.ask(question, settings.scope, { retried, explain });
  }

  /** @param {unknown} error */
  async function explain(error) {
    if (!hasStatus(error, 404) || !thread.id.value) return reasonOf(error);
    thread.id.value = null;
    return "This conversation has been deleted. Retry asks the question in a new one.";
  }

  /** @param {string} id */
  async function resume(id) {
    thread.reset(id);
    try {
      await thread.readBack();
    } catch (error) {
      if (hasStatus(error, 404)) thread.reset(null);
      else if (!isAbort(error))
        fill(
          thread.element,
          failure(reasonOf(error), () => resume(id)),
        );
    }
  }

  if (visitor.conversation) resume(visitor.conversation);
  thread.id.watch((id) => {
    visitor.conversation = id;
    fresh.hidden = !id;
  }, until);
  until.addEventListener("abort", () => {
    player.close();
    thread.reset(thread.id.value);
  });

  return h(
    "section",
    { class: "frame", "aria-label": settings.heading },
    h("div", { class: "head" }, h("h2", { dir: "auto" }, settings.heading), fresh),
    player.element,
    scroll,
    h("div", { class: "chat-foot" }, form, h("p", { class: "caution" }, `${CAUTION} ${KEPT}`), thread.announcer),
  );
}
