// Finds a page's stored passages among the characters drawn on it.
//
// Stored text is tidied: hyphens are joined, columns ordered, headers dropped, and a scan is read anew. So only letters
// and digits are compared, by greedy string tiling: each passage is covered with the longest runs not yet taken.

/** @typedef {[character: string, left: number, top: number, right: number, bottom: number]} CharacterBox */
/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

/** Boxes count in these parts of the page's width and height. */
export const SCALE = 10_000;

const SHORTEST_RUN = 8; // Letters. Shorter runs match by chance.
const WIDEST_GAP = 3; // In line heights: spaces and punctuation, which have no boxes.
const TAKEN = "\0";

/** @param {string} text */
function letters(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

/**
 * The lines that each passage covers.
 * @param {Passage[]} passages
 * @param {CharacterBox[]} characters
 * @returns {Map<Passage, Box[]>}
 */
export function locate(passages, characters) {
  const folded = characters.map(([character]) => letters(character));
  const owners = characters.flatMap((each, at) => Array(folded[at]?.length).fill(each));
  let free = folded.join("");
  let cursor = 0;

  /**
   * Of equal runs, the first after the last one found, since most text is drawn in the order it is read.
   * @param {string} run
   */
  function find(run) {
    const next = free.indexOf(run, cursor);
    return next < 0 ? free.indexOf(run) : next;
  }

  /** @param {string} text */
  function cover(text) {
    /** @type {CharacterBox[]} */
    const covered = [];
    const shortest = Math.min(SHORTEST_RUN, text.length);
    for (let from = 0; from < text.length;) {
      // Binary search for the longest start of the rest that the page has. A short end must adjoin the last run.
      let [length, limit] = [0, text.length - from];
      while (length < limit) {
        const middle = (length + limit + 1) >> 1;
        if (free.includes(text.slice(from, from + middle))) length = middle;
        else limit = middle - 1;
      }
      const at = find(text.slice(from, from + length));
      if (length < shortest && !(length && covered.length && at >= cursor && at - cursor < SHORTEST_RUN)) {
        from += 1;
        continue;
      }
      covered.push(...owners.slice(at, at + length));
      cursor = at + length;
      free = free.slice(0, at) + TAKEN.repeat(length) + free.slice(cursor);
      from += length;
    }
    return covered;
  }
  return new Map(passages.map((passage) => [passage, asLines(cover(letters(passage.text)))]));
}

/**
 * Joins the boxes of neighbouring characters, whichever way the line runs.
 * @param {CharacterBox[]} characters
 */
function asLines(characters) {
  /** @type {Box[]} */
  const lines = [];
  for (const [, left, top, right, bottom] of characters) {
    const [box, line] = [{ left, top, right, bottom }, lines.at(-1)];
    if (line && continues(line, box)) {
      Object.assign(line, {
        left: Math.min(line.left, left),
        top: Math.min(line.top, top),
        right: Math.max(line.right, right),
        bottom: Math.max(line.bottom, bottom),
      });
    } else {
      lines.push(box);
    }
  }
  return lines;
}

/**
 * Whether the character lies in the line's band, across or down the page, and near its end.
 * @param {Box} line
 * @param {Box} box
 */
function continues(line, box) {
  const across = Math.min(line.right, box.right) - Math.max(line.left, box.left);
  const down = Math.min(line.bottom, box.bottom) - Math.max(line.top, box.top);
  const [width, height] = [line.right - line.left, line.bottom - line.top];
  return (down > height / 2 && -across < WIDEST_GAP * height) || (across > width / 2 && -down < WIDEST_GAP * width);
}
