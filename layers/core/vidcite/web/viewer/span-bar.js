// Under the player: the citation being checked, and what can be done with it.

import { button, iconButton } from "../base/controls.js";
import { fill, h } from "../base/dom.js";
import { placeOf, range } from "../base/format.js";
import { menuButton } from "../base/menu.js";
import { downloadsOf } from "./downloads.js";
import { playSpan } from "./playback.js";
import { spotlight } from "./state.js";

/**
 * @param {boolean} audible whether there is anything to play
 * @param {AbortSignal} until
 */
export function spanBar(audible, until) {
  const bar = h("div", { class: "span-bar", role: "group", "aria-label": "Open passage" });
  spotlight.watch((lit) => {
    bar.hidden = !lit;
    if (!lit) return fill(bar);
    const { citation, number } = lit;
    const downloads = downloadsOf(citation);
    fill(
      bar,
      number && h("span", { class: "number" }, number),
      h("strong", {}, placeOf(citation)),
      !("page" in citation) && audible && playButtons(citation),
      downloads.length > 0 && menuButton("Download", "download", () => downloads, { bare: true }),
    );
  }, until);
  return bar;
}

/** @param {SourceCitation} citation */
function playButtons({ timestamp_range: span, moment }) {
  const whole = moment ?? span;
  return [
    button("Play whole moment", "play", () => playSpan(whole), { title: range(whole) }),
    iconButton("Replay the span", "retry", () => playSpan(span)),
  ];
}
