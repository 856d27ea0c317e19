// A button that opens a menu.

import { button, iconButton } from "./controls.js";
import { h, stepFocus } from "./dom.js";

/** @import { IconName } from "./icons.js" */
/** @typedef {[label: string, action: () => unknown] | false | null | undefined} MenuItem */

const GAP = 6;

/**
 * @param {string} label
 * @param {IconName} picture
 * @param {() => MenuItem[]} items
 * @param {{ bare?: boolean }} [options] A bare button shows only its icon.
 */
export function menuButton(label, picture, items, { bare = false } = {}) {
  const opener = (bare ? iconButton : button)(label, picture, prepare, { "aria-haspopup": "menu" });

  // The browser then opens, closes and dismisses the popover itself.
  function prepare() {
    if (opener.popoverTargetElement) return;
    const entries = items()
      .filter((item) => !!item)
      .map(([text, action]) =>
        h(
          "button",
          {
            type: "button",
            role: "menuitem",
            onclick: () => {
              menu.hidePopover();
              return action();
            },
          },
          text,
        ),
      );
    const menu = h("div", { class: "menu", popover: true, role: "menu", "aria-label": label }, entries);
    menu.addEventListener("keydown", (event) => (event.key === "Tab" ? menu.hidePopover() : stepFocus(event, entries)));
    menu.addEventListener("toggle", ({ newState }) => {
      if (newState === "open") {
        place(menu, opener.getBoundingClientRect());
        entries[0]?.focus();
      } else {
        opener.popoverTargetElement = null;
        menu.remove();
      }
    });
    opener.after(menu);
    opener.popoverTargetElement = menu;
  }
  return opener;
}

/**
 * Under its button, or over it where there is no room.
 * @param {HTMLElement} menu
 * @param {DOMRect} anchor
 */
function place(menu, anchor) {
  const fits = anchor.bottom + menu.offsetHeight + 2 * GAP < innerHeight;
  menu.style.top = `${Math.max(GAP, fits ? anchor.bottom + GAP : anchor.top - GAP - menu.offsetHeight)}px`;
  menu.style.left = `${Math.max(GAP, Math.min(anchor.left, innerWidth - menu.offsetWidth - GAP))}px`;
  menu.classList.add("placed");
}
