// A small picture over an icon, which shows where there is none.

import { h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { IconName } from "./icons.js" */

/**
 * @param {IconName} kind
 * @param {string | null | undefined} url
 * @param {() => Promise<string | null | undefined>} renew gives a fresh link, in case `url` has expired
 */
export function thumbnail(kind, url, renew) {
  const frame = h("span", { class: `thumbnail thumbnail-${kind}` }, icon(kind));
  if (!url) return frame;
  const image = frame.appendChild(h("img", { alt: "", loading: "lazy", decoding: "async", src: url }));
  let renewed = false;
  image.addEventListener("load", () => image.classList.add("loaded"));
  image.addEventListener("error", async () => {
    const fresh = !renewed && (await renew().catch(() => null));
    renewed = true;
    if (fresh) image.src = fresh;
    else image.remove();
  });
  return frame;
}
