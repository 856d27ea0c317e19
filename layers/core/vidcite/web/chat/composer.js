// The box that takes a question, with the count of sources that it will go to.

import { button } from "../base/controls.js";
import { h } from "../base/dom.js";
import { count, facts } from "../base/format.js";
import { icon } from "../base/icons.js";
import { choice, chosenSources, watchScope } from "../library/scope.js";
import { readySources } from "../library/sources.js";
import { current } from "../viewer/state.js";
import { sourceMeantBy } from "./scope.js";

/** @import { Signal } from "../base/signal.js" */

const LONGEST_QUESTION = 2000; // MAX_QUESTION_CHARS in domain/limits.py

/**
 * @param {(question: string) => unknown} ask
 * @param {Signal<AbortController | null>} answering
 */
export function composer(ask, answering) {
  const box = h("textarea", {
    id: "question",
    rows: 1,
    dir: "auto",
    enterkeyhint: "send",
    "aria-label": "Question",
    placeholder: "Ask a question of your sources…",
  });
  const scope = h("span", { class: "scope" });
  const send = h("button", { class: "button primary" }, icon("send"), "Ask");
  const stop = button(
    "Stop",
    "stop",
    ({ detail: clicks }) => {
      // Stop takes the place of Ask, and so gets the second half of a double click on it.
      if (clicks < 2) answering.value?.abort();
      box.focus();
    },
    { class: "button outlined" },
  );
  const form = h("form", { class: "composer" }, box, scope, send, stop);

  function objection() {
    const length = Array.from(box.value.trim()).length;
    if (length > LONGEST_QUESTION)
      return `A question is at most ${count(LONGEST_QUESTION, "character")}. This one has ${length.toLocaleString()}.`;
    return readySources().length && !chosenSources().length ? "Choose at least one source first." : "";
  }

  function tellScope() {
    const [chosen, all, meant] = [chosenSources().length, readySources().length, sourceMeantBy(box.value)];
    const counted = chosen === all ? count(all, "source") : `${chosen} of ${count(all, "source")}`;
    const text = facts(meant ? `Only ${meant.title}` : counted, choice.value.speaker);
    scope.replaceChildren(icon("sources"), h("span", { dir: "auto" }, text));
    scope.classList.toggle("narrowed", Boolean(meant || choice.value.speaker) || chosen < all);
    box.setCustomValidity(objection());
  }

  function fit() {
    tellScope();
    box.style.height = "";
    if (box.value) box.style.height = `${box.scrollHeight}px`;
  }

  box.addEventListener("input", fit);
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const question = box.value.trim();
    if (!question || answering.value) return box.focus();
    // A phone's keyboard would cover the answer.
    if (matchMedia("(pointer: coarse)").matches) box.blur();
    else box.focus();
    box.value = "";
    fit();
    ask(question);
  });
  answering.watch((busy) => {
    send.hidden = Boolean(busy);
    stop.hidden = !busy;
  });
  watchScope(tellScope);
  current.watch(tellScope);
  return form;
}
