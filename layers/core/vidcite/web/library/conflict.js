// Asking what to do with a file whose name the library already has.

import { button } from "../base/controls.js";
import { openDialog } from "../base/dialog.js";
import { h } from "../base/dom.js";

/** @typedef {{ choice: "keep_both" | "replace" | null, forAll: boolean }} Resolution A null choice skips the file. */

/**
 * @param {string[]} names a file, then its captions
 * @param {boolean} more whether other files are waiting
 * @returns {Promise<Resolution>}
 */
export function askAboutConflict(names, more) {
  const all = h("input", { type: "checkbox" });
  /** @type {Resolution["choice"]} */
  let choice = null;
  /** @type {(label: string, chosen: Resolution["choice"], attributes?: Attributes) => HTMLElement} */
  const option = (label, chosen, attributes) =>
    button(
      label,
      null,
      () => {
        choice = chosen;
        dialog.close();
      },
      attributes,
    );
  const dialog = openDialog(
    "Keep both, or replace?",
    h(
      "div",
      { class: "stack" },
      h(
        "p",
        {},
        "The library already has a file named ",
        h("strong", { dir: "auto" }, names.join(" or ")),
        ". Replacing it keeps the source's title and tags, and moves the old file to the trash.",
      ),
      more && h("label", { class: "check" }, all, "Do the same for the other files"),
      h(
        "div",
        { class: "dialog-buttons" },
        option("Skip", null),
        option("Replace", "replace", { class: "button outlined" }),
        option("Keep both", "keep_both", { class: "button primary", autofocus: true }),
      ),
    ),
  );
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve({ choice, forAll: all.checked })));
}
