// One source in the library's list.

import { mayWrite } from "../api/session.js";
import { button, failure } from "../base/controls.js";
import { fill, h } from "../base/dom.js";
import { clock, count, dayOf, facts, percent } from "../base/format.js";
import { menuButton } from "../base/menu.js";
import { thumbnail } from "../base/thumbnail.js";
import { youtubeCover } from "../base/youtube.js";
import { show } from "../shell/views.js";
import { openSource } from "../viewer/opening.js";
import { changeSource, confirmRemoval, editDetails } from "./editing.js";
import { showFiles } from "./files.js";
import { chooseOnly, tick } from "./scope.js";
import { renewedThumbnail } from "./sources.js";

/** @param {Source} source */
function lengthOf(source) {
  if (source.kind === "document") return source.page_count ? count(source.page_count, "page") : null;
  return source.duration ? clock(source.duration) : null;
}

/**
 * Its parts are redrawn only when they change, so that polling takes no focus and loads no picture again.
 * @param {Source} source
 */
export function sourceRow(source) {
  const box = h("input", { type: "checkbox" });
  box.addEventListener("change", () => tick([source], box.checked));
  const opener = h("button", { type: "button", class: "source-open", onclick: () => open("watch") });
  const state = h("div", { class: "state" });
  const menu = menuButton(
    "Options",
    "more",
    () => [
      source.status === "ready" && ["Use only this source", () => chooseOnly(source)],
      source.status === "ready" && ["Show its mind map", () => open("map")],
      mayWrite() && ["Edit details", () => editDetails(source)],
      mayWrite() &&
        source.kind !== "youtube" && [
          source.kind === "document" ? "File" : "File and captions",
          () => showFiles(source),
        ],
      mayWrite() && ["Remove", () => confirmRemoval(source)],
    ],
    { bare: true },
  );
  const element = h("li", { class: "source" }, box, opener, menu, state);
  const drawn = { face: "", state: "" };
  const timeLeft = estimator();

  /** @param {"watch" | "map"} where */
  async function open(where) {
    await openSource(source.id);
    show(where);
  }

  /**
   * @param {Source} latest
   * @param {{ ticked: boolean, open: boolean }} marks
   */
  function update(latest, { ticked, open: isOpen }) {
    source = latest;
    const ready = source.status === "ready";
    box.disabled = opener.disabled = !ready;
    box.checked = ready && ticked;
    menu.hidden = !ready && !mayWrite();
    opener.ariaCurrent = isOpen ? "true" : null;
    const face = JSON.stringify([source.title, source.version, source.kind, source.recorded_at, source.youtube_url]);
    if (face !== drawn.face) {
      box.ariaLabel = `Include ${source.title}`;
      menu.ariaLabel = `Options for ${source.title}`;
      fill(opener, faceOf(source));
    }
    const news = JSON.stringify([source.stage, source.progress, source.error, source.notices]);
    if (news !== drawn.state) fill(state, stateOf(source, timeLeft(source)));
    Object.assign(drawn, { face, state: news });
  }
  return { element, update };
}

/** @param {Source} source */
function faceOf(source) {
  const cover = source.thumbnail_url ?? youtubeCover(source.youtube_url);
  return [
    thumbnail(source.kind, cover, async () => source.thumbnail_url && renewedThumbnail(source)),
    h(
      "span",
      { class: "source-words" },
      h("strong", { dir: "auto", title: source.title }, source.title),
      h("small", {}, facts(lengthOf(source), dayOf(source))),
    ),
  ];
}

/** Gives the seconds that a source's stage will still take, from its speed since it was first seen. */
function estimator() {
  /** @type {Map<string, { time: number, progress: number }>} Pictures and speech are read at once, and report in turn. */
  const starts = new Map();
  return (/** @type {Source} */ { stage, progress }) => {
    if (!stage) starts.clear();
    if (!stage || !progress) return null;
    const time = Date.now() / 1000;
    const start = starts.get(stage);
    if (!start || progress < start.progress) starts.set(stage, { time, progress });
    return start && progress > start.progress
      ? ((time - start.time) * (1 - progress)) / (progress - start.progress)
      : null;
  };
}

/**
 * @param {Source} source
 * @param {number | null} secondsLeft
 */
function stateOf(source, secondsLeft) {
  if (source.stage) {
    const bar = h("progress", { "aria-label": `Processing of ${source.title}`, value: source.progress || null });
    const done = `${source.stage}${source.progress ? ` ${percent(source.progress)}` : "…"}`;
    return [bar, h("span", {}, facts(done, secondsLeft ? `${clock(Math.ceil(secondsLeft))} left` : null))];
  }
  if (source.error) {
    const lead = source.status === "ready" ? "The new version failed" : "Failed";
    return failure(
      `${lead}: ${source.error}`,
      mayWrite() ? () => changeSource(source, "/retry", "POST") : undefined,
      mayWrite() &&
        source.status === "ready" &&
        button("Dismiss", "close", () => changeSource(source, "/dismiss", "POST")),
    );
  }
  const { notices } = source;
  return (
    notices.length > 0 &&
    h(
      "details",
      {},
      h("summary", {}, count(notices.length, "notice")),
      notices.map((notice) => h("p", {}, notice)),
    )
  );
}
