// The icons: one stroked path each, on a grid of 24.

import { svg } from "./dom.js";

const PATHS = {
  admin: "M5 20v-8M12 20V4M19 20V9",
  audio: "M4 10v4M8 7v10M12 4v16M16 8v8M20 11v2",
  chat: "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-7l-5 4v-4a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z",
  chevron: "M6 9l6 6 6-6",
  close: "M6 6l12 12M18 6L6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  document: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h6",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  edit: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  expand: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  explain: "M11 4l2 6 6 2-6 2-2 6-2-6-6-2 6-2zM19 3v4M17 5h4",
  filter: "M4 7h16M7 12h10M10 17h4",
  flag: "M6 21V4h12l-3 4.5 3 4.5H6",
  fold: "M7 4l5 5 5-5M7 20l5-5 5 5",
  history: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  link: "M10 14l4-4M8 11l-2.5 2.5a3.5 3.5 0 0 0 5 5L13 16M16 13l2.5-2.5a3.5 3.5 0 0 0-5-5L11 8",
  map: "M3 12h5M8 12c5 0 3-7 8-7h5M8 12h13M8 12c5 0 3 7 8 7h5",
  minus: "M5 12h14",
  more: "M12 4.5v1M12 11.5v1M12 18.5v1",
  muted: "M4 9v6h4l5 4V5L8 9zM17 10l4 4M21 10l-4 4",
  next: "M9 6l6 6-6 6",
  outside: "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
  pause: "M7 5h3v14H7zM14 5h3v14h-3z",
  people: "M9 5a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM3 20a6 6 0 0 1 12 0M16 5.2a3 3 0 0 1 0 5.6M18 14.8a6 6 0 0 1 3 5.2",
  play: "M8 5v14l11-7z",
  plus: "M12 5v14M5 12h14",
  previous: "M15 6l-6 6 6 6",
  replace: "M4 8h14M14 4l4 4-4 4M20 16H6M10 12l-4 4 4 4",
  retry: "M20 12a8 8 0 1 1-2.5-5.8L20 9M20 4v5h-5",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5L20 20",
  send: "M12 19V5M6 11l6-6 6 6",
  settings: "M4 7h8M16 7h4M14 4v6M4 17h4M12 17h8M10 14v6",
  sound: "M4 9v6h4l5 4V5L8 9zM17 9a4 4 0 0 1 0 6",
  sources: "M4 9h16v11H4zM7 5h10",
  stop: "M7 7h10v10H7z",
  theme: "M20 14a8 8 0 1 1-10-10 7 7 0 0 0 10 10z",
  transcript: "M4 6h2M10 6h10M4 12h2M10 12h10M4 18h2M10 18h6",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  unfold: "M7 9l5-5 5 5M7 15l5 5 5-5",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  video: "M3 5h18v14H3zM10 9v6l5-3z",
  youtube: "M7 5h10a4 4 0 0 1 4 4v6a4 4 0 0 1-4 4H7a4 4 0 0 1-4-4V9a4 4 0 0 1 4-4zM10 9v6l5-3z",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  return svg(
    "svg",
    { class: `icon icon-${name}`, viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: PATHS[name] }),
  );
}
