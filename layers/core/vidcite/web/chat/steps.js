// What a language model looked up for an answer: a line for each step as it happens, folded away once it is done.

import { fill, h } from "../base/dom.js";
import { count } from "../base/format.js";

/** @param {Step} step */
const line = ({ text }) => h("li", { dir: "auto" }, text);

export class StepList {
  #summary = h("summary");
  #list = h("ol");
  element = h("details", { class: "steps", hidden: true }, this.#summary, this.#list);

  /** @param {Step} step */
  add(step) {
    this.#list.append(line(step));
    this.element.open = true;
    this.#count();
  }

  /** @param {Step[]} steps */
  show(steps) {
    fill(this.#list, steps.map(line));
    this.element.open = false;
    this.#count();
  }

  #count() {
    this.element.hidden = !this.#list.childElementCount;
    this.#summary.textContent = count(this.#list.childElementCount, "step");
  }
}
