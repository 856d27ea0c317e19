// Filtering the library by tag, date and speaker.

import { button, field } from "../base/controls.js";
import { arrange, h } from "../base/dom.js";
import { choice, choose, watchScope } from "./scope.js";
import { sources } from "./sources.js";

export function filters() {
  const tags = h("div", { class: "chips", role: "group", "aria-label": "Tags" });
  /** @type {Map<string, HTMLElement>} */
  const chips = new Map();
  const from = dateInput("from");
  const to = dateInput("to");
  const dates = h("div", { class: "dates", hidden: true }, field("From date", from), field("To date", to));
  const toggle = revealer("Date", dates);
  const speaker = h("input", { type: "text", dir: "auto", maxlength: 300 });
  speaker.addEventListener("change", () => choose({ speaker: speaker.value.trim() }));
  const voice = h("div", { hidden: true }, field("Only what this speaker says", speaker));
  const voiceToggle = revealer("Speaker", voice);
  const clear = button(
    "Clear filters",
    "close",
    () => {
      choose({ tags: [], from: "", to: "", speaker: "" });
      toggle.focus();
    },
    { class: "chip" },
  );

  watchScope(() => {
    const chosen = choice.value;
    if (from.value !== chosen.from) from.value = chosen.from;
    if (to.value !== chosen.to) to.value = chosen.to;
    // A chosen tag stays on offer after its last source has gone, so that it can be switched off.
    const all = new Map(
      [...chosen.tags, ...sources.value.flatMap((source) => source.tags)].map((tag) => [tag.toLowerCase(), tag]),
    );
    const shown = [...all].sort().map(([key, tag]) => {
      const element = chips.get(key) ?? chip(key, tag);
      chips.set(key, element);
      element.ariaPressed = String(chosen.tags.includes(key));
      return element;
    });
    toggle.classList.toggle("set", Boolean(chosen.from || chosen.to));
    voiceToggle.classList.toggle("set", Boolean(chosen.speaker));
    const filtered = chosen.tags.length || chosen.from || chosen.to || chosen.speaker;
    arrange(tags, [toggle, voiceToggle, ...shown, ...(filtered ? [clear] : [])]);
  });
  choice.watch((chosen) => (speaker.value = chosen.speaker ?? ""));
  return h("div", { class: "filters" }, tags, dates, voice);
}

/**
 * A chip that shows and hides a filter's fields.
 * @param {string} label
 * @param {HTMLElement} fields
 */
function revealer(label, fields) {
  const toggle = () => {
    fields.hidden = !fields.hidden;
    element.ariaExpanded = String(!fields.hidden);
  };
  const element = button(label, "filter", toggle, { class: "chip", "aria-expanded": "false" });
  return element;
}

/**
 * @param {string} key
 * @param {string} tag
 */
function chip(key, tag) {
  const toggle = () => {
    const { tags } = choice.value;
    choose({ tags: tags.includes(key) ? tags.filter((other) => other !== key) : [...tags, key] });
  };
  return button(tag, null, toggle, { class: "chip" });
}

/** @param {"from" | "to"} edge */
function dateInput(edge) {
  const input = h("input", { type: "date", max: "9999-12-31" });
  input.addEventListener("change", () => choose({ [edge]: input.value }));
  return input;
}
