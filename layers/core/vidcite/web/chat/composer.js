// The box that takes a question.

import { button } from "../base/controls.js";
import { h } from "../base/dom.js";
import { count } from "../base/format.js";
import { icon } from "../base/icons.js";

/** @import { Signal } from "../base/signal.js" */

const LONGEST_QUESTION = 2000; // MAX_QUESTION_CHARS in domain/limits.py

/**
 * @typedef {object} ScopeLabel Says which sources a question will go to.
 * @property {HTMLElement} element
 * @property {(draft: string) => string} describe Redraws it, and gives the reason if the draft can't be asked.
 * @property {(onchange: () => void) => void} watch
 */

/**
 * @param {(question: string) => unknown} ask
 * @param {Signal<AbortController | null>} answering
 * @param {string} placeholder
 * @param {ScopeLabel} [label]
 */
export function composer(ask, answering, placeholder, label) {
  const box = h("textarea", {
    id: "question",
    rows: 1,
    dir: "auto",
    enterkeyhint: "send",
    "aria-label": "Question",
    placeholder,
  });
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
  const form = h("form", { class: "composer" }, box, label?.element, send, stop);

  function objection() {
    const aboutScope = label?.describe(box.value) ?? "";
    const length = Array.from(box.value.trim()).length;
    if (length > LONGEST_QUESTION)
      return `A question is at most ${count(LONGEST_QUESTION, "character")}. This one has ${length.toLocaleString()}.`;
    return aboutScope;
  }

  function check() {
    box.setCustomValidity(objection());
  }

  function fit() {
    check();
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
  label?.watch(check);
  return form;
}
