// Handing things to the user: as a file, or on the clipboard.

import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { toast } from "./toast.js";

const LONGEST_STEM = 100;
const BLOB_MILLISECONDS = 60_000;

/**
 * @param {Blob} content
 * @param {string} stem
 * @param {string} extension
 */
export function save(content, stem, extension) {
  const href = URL.createObjectURL(content);
  const download = `${[...stem.replace(/[\\/:*?"<>|]/g, "-")].slice(0, LONGEST_STEM).join("")}.${extension}`;
  h("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), BLOB_MILLISECONDS);
}

/**
 * Where the clipboard is out of reach, as on plain HTTP, the text is shown to be copied by hand.
 * @param {string} text
 * @param {string} what
 */
export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`${what} copied.`);
  } catch {
    const box = h("textarea", { "aria-label": what, readonly: true, rows: 10 }, text);
    openDialog("Copy this text", box);
    box.focus();
    box.select();
  }
}
