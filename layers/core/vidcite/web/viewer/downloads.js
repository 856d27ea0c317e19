// Downloading a span's clip, sound or frame. Each asks for a new link, so none has expired.

import { json } from "../api/client.js";
import { fetchLink } from "../api/http.js";
import { clock, range } from "../base/format.js";
import { save } from "../base/saving.js";
import { toast } from "../base/toast.js";

/** @type {[ClipKind, string, string][]} */
const KINDS = [
  ["video", "clip", "mp4"],
  ["audio", "audio", "mp3"],
  ["frame", "frame", "jpg"],
];

/**
 * What can be downloaded of a citation. It is empty for a document, a bare transcript and a YouTube video.
 * @param {Citation} citation
 * @returns {[string, () => Promise<void>][]}
 */
export function downloadsOf(citation) {
  if ("page" in citation) return [];
  const { start_time, end_time } = citation.timestamp_range;
  const shown = citation.modality === "frame" ? start_time : (start_time + end_time) / 2;
  return KINDS.filter(([kind]) => citation.source_urls[kind]).map(([kind, noun, extension]) => [
    `Download ${noun}`,
    async () => {
      const query = { kind, start: kind === "frame" ? shown : start_time, end: end_time };
      /** @type {SourceCitation} */
      const clip = await json(`sources/${citation.source_id}/clip`, { query });
      const url = clip.source_urls[kind];
      if (!url) throw new Error(`The ${noun} can't be had just now. Try again.`);
      toast(`The ${noun} will download as soon as it is cut.`);
      const file = await (await fetchLink(url)).blob();
      save(file, `${citation.title} ${kind === "frame" ? clock(shown) : range(citation.timestamp_range)}`, extension);
    },
  ]);
}
