// Filtering the library by tag and date.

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
  const toggle = button(
    "Date",
    "filter",
    () => {
      dates.hidden = !dates.hidden;
      toggle.ariaExpanded = String(!dates.hidden);
    },
    { class: "chip", "aria-expanded": "false" },
  );
  const clear = button(
    "Clear filters",
    "close",
    () => {
      choose({ tags: [], from: "", to: "" });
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
    arrange(tags, [toggle, ...shown, ...(chosen.tags.length || chosen.from || chosen.to ? [clear] : [])]);
  });
  return h("div", { class: "filters" }, tags, dates);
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
