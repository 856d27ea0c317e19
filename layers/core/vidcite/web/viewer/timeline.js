// The timeline: a slider over the chapters, with the cited spans above it and the speakers below.

import { fill, h } from "../base/dom.js";
import { clock, facts, range } from "../base/format.js";

import { mentionMarks } from "./mention-marks.js";
import { seek } from "./playback.js";
import { speakerLanes } from "./speakers.js";
import { cited, citedIn, playing, position, spotlight } from "./state.js";

/** @import { Signal } from "../base/signal.js" */

const ARROW_SECONDS = 5;

/**
 * @param {Chapter[]} chapters
 * @param {number} time
 */
export function chapterAt(chapters, time) {
  return chapters.findLast((chapter) => chapter.start_time <= time);
}

/**
 * @param {Source} source
 * @param {Signal<Chapter[]>} chapters
 * @param {AbortSignal} until
 */
export function timeline(source, chapters, until) {
  const duration = source.duration || 1;
  /** @param {Span} span */
  const extent = (span) => ({ "--from": span.start_time / duration, "--to": span.end_time / duration });
  const marks = h("div", { class: "timeline-marks", role: "group", "aria-label": "Cited spans" });
  const track = h("div", { class: "timeline-track" });
  const tip = h("span", { class: "timeline-tip", "aria-hidden": "true" });
  const slider = h("input", { type: "range", "aria-label": "Timeline", min: 0, max: duration, step: "any" });
  const rail = h("div", { class: "timeline-rail" }, track, mentionMarks(source, until), slider, tip);
  let dragging = false;

  // Seeking waits for the end of a drag, since each seek may cost a clip.
  slider.addEventListener("input", () => {
    dragging = true;
    rail.style.setProperty("--played", String(slider.valueAsNumber / duration));
  });
  // A drag that ends where it began fires no `change`.
  for (const name of ["change", "pointerup", "touchend", "touchcancel"]) {
    slider.addEventListener(name, () => {
      if (!dragging) return;
      dragging = false;
      seek(slider.valueAsNumber, playing.value);
    });
  }
  slider.addEventListener("keydown", (event) => {
    const steps = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
    if (!steps) return;
    event.preventDefault();
    seek(Math.min(Math.max(position.value + steps * ARROW_SECONDS, 0), duration), playing.value);
  });
  rail.addEventListener("pointermove", (event) => {
    const { left, width } = track.getBoundingClientRect();
    const share = Math.min(Math.max((event.clientX - left) / width, 0), 1);
    tip.textContent = facts(clock(share * duration), chapterAt(chapters.value, share * duration)?.title);
    tip.style.setProperty("--at", String(share));
  });

  position.watch((time) => {
    if (dragging) return;
    slider.valueAsNumber = time;
    slider.ariaValueText = `${clock(time)} of ${clock(duration)}`;
    rail.style.setProperty("--played", String(time / duration));
  }, until);
  chapters.watch((all) => {
    const whole = [{ start_time: 0, end_time: duration, title: source.title }];
    fill(
      track,
      (all.length ? all : whole).map((each) =>
        h("span", { class: "timeline-chapter", title: each.title, ...extent(each) }),
      ),
    );
  }, until);
  cited.watch(() => {
    fill(
      marks,
      citedIn(source).map(({ number, citation, open: onclick }) => {
        const label = `Cited span ${number}, ${range(citation.timestamp_range)}`;

        return h(
          "button",
          {
            type: "button",
            "aria-label": label,
            title: label,
            "data-citation": citation.id,
            onclick,
            ...extent(citation.timestamp_range),
          },
          number,
        );
      }),
    );
    markLit();
    stack(marks);
  }, until);
  spotlight.watch(markLit, until);
  const resizes = new ResizeObserver(() => stack(marks));
  resizes.observe(rail);
  until.addEventListener("abort", () => resizes.disconnect());

  function markLit() {
    for (const mark of marks.querySelectorAll("button"))
      mark.classList.toggle("lit", mark.dataset.citation === spotlight.value?.citation.id);
  }
  return h("div", { class: "timeline" }, marks, rail, speakerLanes(source, until));
}

/**
 * Interval partitioning: from left to right, each mark takes the lowest lane in which it covers no other.
 * @param {HTMLElement} marks
 */
function stack(marks) {
  const placed = [...marks.querySelectorAll("button")].map((mark) => ({ mark, box: mark.getBoundingClientRect() }));
  /** @type {number[]} */
  const ends = [];
  for (const { mark, box } of placed.sort((a, b) => a.box.left - b.box.left)) {
    const free = ends.findIndex((end) => end <= box.left);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = box.right;
    mark.style.setProperty("--lane", String(lane));
  }
}
