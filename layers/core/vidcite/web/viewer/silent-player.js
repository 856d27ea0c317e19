// Keeps the place in a transcript that has no recording.

import { h } from "../base/dom.js";

/**
 * @param {number} time
 * @returns {Player}
 */
export function silentPlayer(time) {
  return {
    element: h("p", { class: "stage-silent" }, "This source is a transcript alone, so there is nothing to play."),
    get time() {
      return time;
    },
    playing: false,
    seek: (target) => void (time = target),
    pause() {},
    adjust() {},
    dispose() {},
  };
}
