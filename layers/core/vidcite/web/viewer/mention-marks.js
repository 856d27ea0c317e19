// Ticks on the timeline: what the transcript's find box found, or else the mentions of the last search.

import { fill, h } from "../base/dom.js";
import { count } from "../base/format.js";
import { finder } from "../base/matching.js";
import { succession } from "../base/tasks.js";
import { foundInTranscript, mentioned } from "./state.js";

/**
 * @param {Source} source
 * @param {AbortSignal} until
 */
export function mentionMarks(source, until) {
  const element = h("div", { class: "timeline-mentions", role: "img", hidden: true });
  const nextDrawing = succession();

  async function draw() {
    const overtaken = nextDrawing();
    const [typed, searched] = [foundInTranscript.value, mentioned.value];
    element.hidden = true;
    const citations = typed || !searched ? [] : await searched.within(source.id);
    if (overtaken.aborted) return;
    const find = finder(searched?.term ?? "");
    const spans =
      typed?.spans ??
      citations.flatMap((each) =>
        "page" in each ? [] : Array(find(each.quote).length || 1).fill(each.timestamp_range),
      );
    element.hidden = !spans.length;
    element.ariaLabel = `${count(spans.length, "mention")} of “${(typed ?? searched)?.term}”`;
    fill(
      element,
      spans.map(({ start_time }) => h("span", { "--from": start_time / (source.duration || 1) })),
    );
  }
  mentioned.watch(draw, until);
  foundInTranscript.watch(draw, until);
  return element;
}
