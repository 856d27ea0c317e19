// The player's buttons and clock.

import { iconButton, relabel, select } from "../base/controls.js";
import { h } from "../base/dom.js";
import { clock } from "../base/format.js";
import { adjust, settings, togglePlay } from "./playback.js";
import { playing, position } from "./state.js";
import { chapterAt } from "./timeline.js";

/** @import { Signal } from "../base/signal.js" */

const RATES = [0.75, 1, 1.25, 1.5, 2];

/**
 * @param {Source} source
 * @param {Player} player
 * @param {Signal<Chapter[]>} chapters
 * @param {AbortSignal} until
 */
export function transport(source, player, chapters, until) {
  const duration = source.duration ?? Infinity;
  const now = h("span");
  const chapter = h("span", { class: "transport-chapter", dir: "auto" });
  const time = h(
    "span",
    { class: "transport-time" },
    now,
    h("span", { class: "quiet" }, ` / ${clock(source.duration ?? 0)}`),
  );
  function tell() {
    const [reading, title] = [clock(position.value), chapterAt(chapters.value, position.value)?.title ?? ""];
    if (now.textContent !== reading) now.textContent = reading;
    if (chapter.textContent !== title) chapter.textContent = title;
  }
  position.watch(tell, until);
  chapters.watch(tell, until);
  if (source.kind === "transcript" && !source.youtube_url) return h("div", { class: "transport" }, time, chapter);

  const play = iconButton("Play", "play", () => togglePlay(duration), { class: "icon-button primary" });
  playing.watch((on) => (on ? relabel(play, "Pause", "pause") : relabel(play, "Play", "play")), until);
  const mute = iconButton("Mute", "sound", () => {
    adjust({ muted: !settings.muted });
    labelMute();
  });
  const labelMute = () => (settings.muted ? relabel(mute, "Unmute", "muted") : relabel(mute, "Mute", "sound"));
  labelMute();
  const rate = select(
    "Speed",
    RATES.map((each) => [each, `${each}×`]),
    settings.rate,
    (value) => adjust({ rate: Number(value) }),
  );

  const video = player.element.querySelector("video");
  video?.addEventListener("click", () => togglePlay(duration));
  // The whole player is enlarged: the video's own controls would know only the clip that it holds.
  const toggleFullScreen = () =>
    document.fullscreenElement ? document.exitFullscreen() : player.element.closest(".player")?.requestFullscreen();
  const enlarge = video && document.fullscreenEnabled && iconButton("Full screen", "expand", toggleFullScreen);
  return h("div", { class: "transport" }, play, time, chapter, rate, mute, enlarge);
}
