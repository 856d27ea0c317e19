// Playing citations in a row, each in its own source's player, so that nothing has to be cut first.

import { Signal } from "../base/signal.js";
import { succession } from "../base/tasks.js";
import { openCitation } from "../viewer/opening.js";
import { playing, position, spotlight } from "../viewer/state.js";

// Players stop a little before or after a time. YouTube's may start a keyframe early.
const END_SECONDS = 0.2;
const STRAY_SECONDS = 3;

/** The run in progress: who started it, and how far it is. */
export const run = new Signal(/** @type {{ owner: object, at: number, of: number } | null} */ (null));

const nextRun = succession();

/** The span that is playing plays to its end. */
export function stopPlayingAll() {
  nextRun();
  run.value = null;
}

/**
 * Ends early if the user opens something else or seeks away. A pause only holds it.
 * @param {{ citation: SourceCitation, number?: number }[]} queue
 * @param {object} owner
 */
export async function playAll(queue, owner) {
  const signal = nextRun();
  try {
    for (const [index, { citation, number }] of queue.entries()) {
      run.value = { owner, at: index + 1, of: queue.length };
      await openCitation(citation, { number });
      if (signal.aborted || !(await playedOut(citation, signal))) break;
    }
  } finally {
    if (!signal.aborted) run.value = null;
  }
}

/**
 * @param {SourceCitation} citation
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>}
 */
function playedOut(citation, signal) {
  const { start_time: start, end_time: end } = citation.timestamp_range;
  const settled = new AbortController();
  const until = AbortSignal.any([signal, settled.signal]);
  return new Promise((resolve) => {
    function check() {
      const time = position.value;
      const strayed = time < start - STRAY_SECONDS || time > end + STRAY_SECONDS;
      const left = strayed || spotlight.value?.citation !== citation;
      if (!left && (playing.value || time < end - END_SECONDS)) return;
      resolve(!left);
      settled.abort();
    }
    signal.addEventListener("abort", () => resolve(false), { signal: settled.signal });
    for (const watched of [position, playing, spotlight]) watched.watch(check, until);
  });
}
