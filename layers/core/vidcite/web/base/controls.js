// Buttons, fields and the states that every part shows while it loads or after it fails.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { isAbort, reasonOf } from "./tasks.js";

/** @import { IconName } from "./icons.js" */

/**
 * @param {string} label
 * @param {IconName | null} picture
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Attributes} [attributes]
 */
export function button(label, picture, onclick, attributes = {}) {
  return h(
    "button",
    { type: "button", class: "button", onclick, ...attributes },
    picture && icon(picture),
    h("span", {}, label),
  );
}

/**
 * @param {string} label
 * @param {IconName} picture
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Attributes} [attributes]
 */
export function iconButton(label, picture, onclick, attributes = {}) {
  return h(
    "button",
    { type: "button", class: "icon-button", "aria-label": label, title: label, onclick, ...attributes },
    icon(picture),
  );
}

/**
 * A link to another site that looks like a button. Nothing, unless `href` is a web address.
 * @param {string} label
 * @param {string | undefined} href
 */
export function outsideLink(label, href) {
  return (
    href?.match(/^https?:\/\//i) &&
    h("a", { class: "button", href, target: "_blank", rel: "noopener" }, icon("outside"), label)
  );
}

/**
 * @param {HTMLElement} element made by `iconButton`
 * @param {string} label
 * @param {IconName} picture
 */
export function relabel(element, label, picture) {
  element.ariaLabel = element.title = label;
  fill(element, icon(picture));
}

/**
 * @param {string} label
 * @param {[value: string | number, text: string][]} options
 * @param {string | number} chosen
 * @param {(value: string) => unknown} onchange
 */
export function select(label, options, chosen, onchange) {
  const element = h(
    "select",
    { "aria-label": label, title: label },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
  element.addEventListener("change", () => onchange(element.value));
  return element;
}

/**
 * Buttons of which one is pressed.
 * @param {string} label
 * @param {string[]} choices
 * @param {string} chosen
 * @param {(choice: string) => void} onchoose
 */
export function segments(label, choices, chosen, onchoose) {
  /** @param {string} choice */
  const press = (choice) => buttons.forEach((each, index) => (each.ariaPressed = String(choices[index] === choice)));
  /** @type {HTMLButtonElement[]} */
  const buttons = choices.map((choice) =>
    h(
      "button",
      {
        type: "button",
        onclick: () => {
          press(choice);
          onchoose(choice);
        },
      },
      choice,
    ),
  );
  press(chosen);
  return h("div", { class: "segments", role: "group", "aria-label": label }, buttons);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("label", { class: "field" }, h("span", {}, label), control);
}

/** @param {string} text */
export function waiting(text) {
  return h("p", { class: "waiting", role: "status" }, text);
}

/**
 * @param {string} reason
 * @param {() => unknown} [retry]
 * @param {Child} [others] further ways out
 */
export function failure(reason, retry, others) {
  return h(
    "div",
    { class: "failure", role: "alert" },
    h("p", {}, reason),
    retry && button("Retry", "retry", retry),
    others,
  );
}

/**
 * @param {IconName} picture
 * @param {string} title
 * @param {string} text
 */
export function nothingYet(picture, title, text) {
  return h("div", { class: "nothing" }, icon(picture), h("strong", {}, title), h("p", {}, text));
}

/**
 * Fills `element` with what `make` gives. Until then it says `text`, and after a failure it offers another try.
 * @param {Element} element
 * @param {string} text
 * @param {() => Promise<Child>} make
 */
export async function load(element, text, make) {
  fill(element, waiting(text));
  try {
    fill(element, await make());
  } catch (error) {
    if (!isAbort(error))
      fill(
        element,
        failure(reasonOf(error), () => load(element, text, make)),
      );
  }
}
