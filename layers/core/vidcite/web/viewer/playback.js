// Playing the open recording, whichever player does it, and stopping at the end of a span.

import { position, playing } from "./state.js";

// `timeupdate` comes only four times a second, which would let the next word start.
const TICK_MILLISECONDS = 40;

export const settings = { rate: 1, muted: false };

/** @type {Player | null} */
let player = null;
let stopAt = Infinity;
let ticker = 0;

/**
 * @param {Player} next
 * @param {AbortSignal} until
 */
export function usePlayer(next, until) {
  player = next;
  stopAt = Infinity;
  adjust({});
  until.addEventListener("abort", () => {
    player = null;
    next.dispose();
    follow();
  });
}

/** Players call this whenever their time or state changes. */
export function follow() {
  if (player?.playing && player.time >= stopAt) {
    stopAt = Infinity;
    player.pause();
  }
  if (player) position.value = player.time;
  playing.value = player?.playing ?? false;
  clearTimeout(ticker);
  if (playing.value) ticker = setTimeout(follow, TICK_MILLISECONDS);
}

/**
 * @param {number} time
 * @param {boolean} play
 */
export function seek(time, play) {
  stopAt = Infinity;
  player?.seek(time, play);
  follow();
}

/** @param {Span} span */
export function playSpan({ start_time, end_time }) {
  stopAt = end_time;
  player?.seek(start_time, end_time > start_time, end_time);
  follow();
}

/** @param {number} duration */
export function togglePlay(duration) {
  if (!player) return;
  if (player.playing) player.pause();
  else if (player.time >= duration - 0.1) seek(0, true);
  else if (player.time >= stopAt - 0.1) seek(player.time, true);
  else player.seek(player.time, true);
  follow();
}

/** @param {Partial<typeof settings>} changes */
export function adjust(changes) {
  Object.assign(settings, changes);
  player?.adjust(settings.rate, settings.muted);
}
