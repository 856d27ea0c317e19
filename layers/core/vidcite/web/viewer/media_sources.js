// What a media element is given to play: the whole file, or a clip of a recording that browsers can't play.

import { json } from "../api/client.js";
import { renewed } from "../library/sources.js";

/** @typedef {{ url: string, start: number, end: number }} Segment A link, and the stretch of the recording that it holds. */

// A clip may be encoded on its first request, so the wait grows with its length.
const STRETCH_SECONDS = 20;
const LONGEST_SPAN_SECONDS = 60;
const SHORTEST_TAIL_SECONDS = 2;

/**
 * @param {Source} source
 * @returns {Segment}
 */
export function wholeFile(source) {
  return { url: source.media_url ?? "", start: 0, end: Infinity };
}

/**
 * @param {Source} source
 * @param {AbortSignal} signal
 */
export async function renewedFile(source, signal) {
  return wholeFile(await renewed(source, signal));
}

/**
 * The picture at a time, to show until a clip is played.
 * @param {Source} source
 * @param {number} time
 */
export async function frameUrl(source, time) {
  /** @type {SourceCitation} */
  const frame = await json(`sources/${source.id}/clip`, { query: { start: time, kind: "frame" } });
  return frame.source_urls.frame ?? "";
}

/**
 * A cited span gets a clip of its own. Other times fall into fixed stretches, so that clips are used again.
 * @param {Source} source
 * @param {number} time
 * @param {number | undefined} until
 * @param {AbortSignal} signal
 * @returns {Promise<Segment>}
 */
export async function clipAt(source, time, until, signal) {
  const duration = source.duration ?? 0;
  let [start, end] = [time, until ?? time];
  if (end <= start || end - start > LONGEST_SPAN_SECONDS) {
    start =
      Math.floor(Math.max(Math.min(time, duration - SHORTEST_TAIL_SECONDS), 0) / STRETCH_SECONDS) * STRETCH_SECONDS;
    end = start + STRETCH_SECONDS + SHORTEST_TAIL_SECONDS > duration ? duration : start + STRETCH_SECONDS;
  }
  const kind = source.kind === "video" ? "video" : "audio";
  /** @type {SourceCitation} */
  const clip = await json(`sources/${source.id}/clip`, { query: { start, end, kind }, signal });
  return { url: clip.source_urls[kind] ?? "", start, end };
}
