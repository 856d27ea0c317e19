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
 * Gives a function that tells where the words start and end in a text.
 * @param {string} typed
 * @param {{ whole?: boolean }} [options] whole words only, unless a `*` closes them, as mentions are found
 * @returns {(text: string) => [start: number, end: number][]}
 */
export function finder(typed, { whole = false } = {}) {
  const wanted = fold(typed).trim();
  const parts = (whole ? wanted.replace(/^["'“‘]+|["'”?!.,*]+$/g, "") : wanted)
    .split(new RegExp(`${GAP}|(?<=[a-z]{2})(?=\\d\\d)`))
    .filter(Boolean);
  if (!parts.length) return () => [];
  const words = parts.map((part) => part.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join(`${GAP}*`);
  const edge = `(?:(?<!${LETTER})|(?!${LETTER}))`;
  const pattern = new RegExp(whole ? edge + words + (wanted.endsWith("*") ? `${LETTER}*` : edge) : words, "gv");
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
