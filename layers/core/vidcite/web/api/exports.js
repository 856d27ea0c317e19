// Saving and copying what the server exports.

import { copy, save } from "../base/saving.js";
import { request } from "./client.js";

/** @import { MenuItem } from "../base/menu.js" */

const FORMATS = {
  markdown: { label: "Markdown", extension: "md" },
  json: { label: "JSON", extension: "json" },
  svg: { label: "SVG", extension: "svg" },
  mermaid: { label: "Mermaid", extension: "mmd" },
  vtt: { label: "WebVTT", extension: "vtt" },
  srt: { label: "SRT", extension: "srt" },
  txt: { label: "Text with times", extension: "txt" },
  youtube: { label: "YouTube description", extension: "txt" },
};

/**
 * @param {string} path
 * @param {(keyof typeof FORMATS)[]} formats
 * @param {string} stem the file's name
 * @param {Record<string, number>} [query]
 * @returns {MenuItem[]}
 */
export function exportItems(path, formats, stem, query = {}) {
  return formats.map((format) => [
    FORMATS[format].label,
    async () =>
      save(await (await request(path, { query: { ...query, format } })).blob(), stem, FORMATS[format].extension),
  ]);
}

/**
 * @param {string} path
 * @param {string} format
 * @param {string} what
 */
export async function copyExport(path, format, what) {
  await copy(await (await request(path, { query: { format } })).text(), what);
}
