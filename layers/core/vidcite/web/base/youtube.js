// A YouTube video's cover and its embed.

import { h } from "./dom.js";

export const EMBED = "https://www.youtube-nocookie.com";

/** @param {string} watchUrl as the server writes it */
function youtubeId(watchUrl) {
  return encodeURIComponent(new URL(watchUrl).searchParams.get("v") ?? "");
}

/** @param {string | null | undefined} watchUrl */
export function youtubeCover(watchUrl) {
  return watchUrl && `https://i.ytimg.com/vi/${youtubeId(watchUrl)}/mqdefault.jpg`;
}

/**
 * @param {string} watchUrl
 * @param {string} title
 * @param {{ start: number, end?: number, play: boolean }} span
 */
export function youtubeFrame(watchUrl, title, { start, end, play }) {
  const query = new URLSearchParams({
    start: String(Math.floor(start)),
    enablejsapi: "1",
    origin: location.origin,
    playsinline: "1",
    rel: "0",
  });
  if (end) query.set("end", String(Math.ceil(end)));
  if (play) query.set("autoplay", "1");
  return h("iframe", {
    title: `YouTube: ${title}`,
    src: `${EMBED}/embed/${youtubeId(watchUrl)}?${query}`,
    allow: "autoplay; encrypted-media; fullscreen; picture-in-picture",
    referrerpolicy: "strict-origin-when-cross-origin",
  });
}
