// An answer's text: its markers as buttons, and its uncited claims set apart.

import { h, spoken } from "../base/dom.js";

/** @typedef {(number: number) => HTMLElement} MakeMarker */

/**
 * @param {string} text
 * @param {MakeMarker} marker
 */
export function withMarkers(text, marker) {
  return text.split(/\[(\d+)\]/).map((part, index) => (index % 2 ? marker(Number(part)) : part));
}

/**
 * @param {Answer} answer
 * @param {MakeMarker} marker
 */
export function withClaims({ content, claims, metadata }, marker) {
  const points = Array.from(content); // The server counts code points, and JavaScript UTF-16 units.
  const notice = metadata?.notice;
  /** @param {string} text */
  const neutral = (text) =>
    (notice ? text.split(notice) : [text]).map((part, index) => [
      index > 0 && h("span", { class: "notice" }, notice),
      withMarkers(part, marker),
    ]);
  /** @type {Child[]} */
  const parts = [];
  let cursor = 0;
  for (const claim of claims) {
    parts.push(neutral(points.slice(cursor, claim.start_index).join("")));
    parts.push(claimed(claim, points.slice(claim.start_index, claim.end_index).join("")));
    cursor = claim.end_index;
  }
  return [parts, neutral(points.slice(cursor).join(""))];
}

/**
 * @param {Claim} claim
 * @param {string} text
 */
function claimed({ citations, unsupported_numbers: numbers }, text) {
  if (!citations.length)
    return [h("span", { class: "claim uncited", title: "No citation supports this" }, text), spoken(" (uncited)")];
  return [
    h("span", { class: "claim", "data-numbers": citations.join(" ") }, text),
    numbers.length > 0 && h("span", { class: "doubt" }, `Not in the cited text: ${numbers.join(", ")}`),
  ];
}
