// Offering a language model where one would help, to those who may choose it.

import { session } from "../api/session.js";
import { button } from "../base/controls.js";
import { h } from "../base/dom.js";
import { Signal } from "../base/signal.js";
import { show } from "../shell/views.js";

const OFFERED = "vidcite.model-offered";
const COMMAND = "`vidcite model";

/** True once a model has been chosen on this page, which ends every offer. */
export const chosen = new Signal(/** @type {boolean} */ (false));

/** @param {Child[]} children */
function offer(...children) {
  const element = h("div", { class: "model-offer" }, children);
  chosen.watch((done) => (element.hidden = done));
  return element;
}

const choose = () => button("Choose a language model", "explain", () => show("settings"));

/**
 * A button beside a text that points at the command.
 * @param {string | null} text
 */
export function offerBeside(text) {
  return session.role === "admin" && Boolean(text?.includes(COMMAND)) && offer(choose());
}

/** On the first run, until it is taken up or turned down. */
export function firstOffer() {
  if (!session.offersModel || localStorage.getItem(OFFERED)) return null;
  const element = offer(
    h("p", { class: "quiet" }, "Answers are quotes for now. A language model writes whole answers and summaries."),
    choose(),
    button("Not now", null, () => {}),
  );
  element.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.closest("button"))) return;
    localStorage.setItem(OFFERED, "true");
    element.remove();
  });
  return element;
}
