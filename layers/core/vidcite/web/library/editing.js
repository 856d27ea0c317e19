// Changing a source: its details, another try, and removal.

import { json } from "../api/client.js";
import { field } from "../base/controls.js";
import { openForm } from "../base/dialog.js";
import { h } from "../base/dom.js";
import { refreshSources } from "./sources.js";

/** @param {Source} source */
export function editDetails(source) {
  const before = { tags: source.tags.join(", "), day: source.recorded_at?.slice(0, 10) ?? "" };
  const title = h("input", { type: "text", required: true, autofocus: true, dir: "auto", value: source.title });
  const tags = h("input", { type: "text", value: before.tags });
  const day = h("input", { type: "date", max: "9998-12-31", value: before.day });
  const youtube = h("input", { type: "text", inputmode: "url", value: source.youtube_url });
  const fields = [
    field("Title", title),
    field("Tags, separated by commas", tags),
    field("Date of recording", day),
    source.kind !== "document" && source.kind !== "youtube" && field("Its page on YouTube", youtube),
  ];
  openForm("Edit details", fields, "Save", async () => {
    // What wasn't touched isn't sent: a tag may hold a comma, and a date a time of day.
    const body = {
      title: title.value,
      youtube_url: youtube.value.trim() || undefined,
      tags: tags.value === before.tags ? undefined : tags.value.split(",").filter((tag) => tag.trim()),
      recorded_at: day.value && day.value !== before.day ? `${day.value}T00:00:00Z` : undefined,
    };
    await json(`sources/${source.id}`, { method: "PATCH", body });
    await refreshSources();
  });
}

/** @param {Source} source */
export function confirmRemoval(source) {
  const warning = h(
    "p",
    {},
    h("strong", {}, source.title),
    " will be deleted, with its transcript and clips. Answers that cite it keep their quotes.",
  );
  openForm("Remove this source?", warning, "Remove", async () => {
    await json(`sources/${source.id}`, { method: "DELETE" });
    await refreshSources();
  });
}

/** @param {Source} source */
export async function retrySource(source) {
  await json(`sources/${source.id}/retry`, { method: "POST" });
  await refreshSources();
}
