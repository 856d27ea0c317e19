// Finding typed words in a text, whatever their case and accents.

import { h } from "./dom.js";

// A letter of a script that puts spaces between its words, as in text/terms.py.
const LETTER = "[[\\p{L}\\p{N}]--[\\p{scx=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{sc=Hang}\\p{sc=Thai}]]";
const GAP = "[\\s\\-‐‑]";

/** @param {string} text */
function fold(text) {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replace(/ς/g, "σ")
    .replace(/’/g, "'");
}

/**
 * Gives a function that tells where the words start and end in a text: whole words, unless a `*` closes them.
 * @param {string} typed
 * @returns {(text: string) => [start: number, end: number][]}
 */
export function finder(typed) {
  const wanted = fold(typed).trim();
  const parts = wanted
    .replace(/^["'“‘]+|["'”?!.,*]+$/g, "")
    .split(new RegExp(`${GAP}|(?<=[a-z]{2})(?=\\d\\d)`))
    .filter(Boolean);
  if (!parts.length) return () => [];
  const words = parts.map((part) => part.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join(`${GAP}*`);
  const edge = `(?:(?<!${LETTER})|(?!${LETTER}))`;
  const pattern = new RegExp(edge + words + (wanted.endsWith("*") ? `${LETTER}*` : edge), "gv");
  return (text) => {
    if (fold(text).search(pattern) < 0) return [];
    const letters = text.split("").map(fold);
    const origins = letters.flatMap((letter, at) => letter.split("").map(() => at));
    return Array.from(letters.join("").matchAll(pattern), ({ index, 0: found }) => [
      origins[index] ?? 0,
      origins[index + found.length] ?? text.length,
    ]);
  };
}

/**
 * @param {string} text
 * @param {[start: number, end: number][]} spans in order
 */
export function withSpansMarked(text, spans) {
  const edges = [0, ...spans.flat()];
  return edges.map((edge, at) => {
    const part = text.slice(edge, edges[at + 1]);
    return at % 2 ? h("mark", {}, part) : part;
  });
}
