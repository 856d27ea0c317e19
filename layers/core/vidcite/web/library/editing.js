// Changing a source: its details, another try, and removal.

import { json } from "../api/client.js";
import { hasStatus } from "../api/http.js";
import { field } from "../base/controls.js";
import { openForm } from "../base/dialog.js";
import { h } from "../base/dom.js";
import { refreshSources } from "./sources.js";

/**
 * @param {Source} source
 * @param {string} path below the source's own
 * @param {string} method
 * @param {object} [body]
 */
export async function changeSource(source, path, method, body) {
  try {
    await json(`sources/${source.id}${path}`, { method, body });
  } catch (error) {
    throw hasStatus(error, 404) ? new Error(`“${source.title}” has been removed from the library.`) : error;
  }
  await refreshSources();
}

/** @param {string} text */
const tagsIn = (text) =>
  text
    .split(",")
    .map((tag) => tag.trim())
    .filter(Boolean);

/** @type {Record<string, (text: string) => unknown>} */
const AS_SENT = {
  title: (text) => text,
  tags: tagsIn,
  recorded_at: (day) => (day ? `${day}T00:00:00Z` : null),
  youtube_url: (text) => text.trim() || null,
};

/** @param {Source} source */
export function editDetails(source) {
  const title = h("input", {
    name: "title",
    type: "text",
    required: true,
    autofocus: true,
    dir: "auto",
    value: source.title,
  });
  const tags = h("input", { name: "tags", type: "text", value: source.tags.join(", ") });
  const day = h("input", {
    name: "recorded_at",
    type: "date",
    max: "9998-12-31",
    value: source.recorded_at?.slice(0, 10),
  });
  const youtube = h("input", { name: "youtube_url", type: "text", inputmode: "url", value: source.youtube_url });
  const fields = [
    field("Title", title),
    field("Tags, separated by commas", tags),
    field("Date of recording", day),
    source.kind !== "document" && source.kind !== "youtube" && field("Its page on YouTube", youtube),
  ];
  openForm("Edit details", fields, "Save", () => {
    // Only what was changed is sent, so that someone else's edit of another field stands.
    const changed = [title, tags, day, youtube].filter(({ value, defaultValue }) => value !== defaultValue);
    const body = Object.fromEntries(changed.map(({ name, value }) => [name, AS_SENT[name]?.(value)]));
    // A folder's tag that merely stays in the field was not set by a person, and so publishes nothing.
    const isChosen = (/** @type {string} */ tag) => source.chosen_tags.includes(tag) || !source.tags.includes(tag);
    const chosen_tags = tagsIn(tags.value).filter(isChosen);
    return changeSource(source, "", "PATCH", { ...body, chosen_tags });
  });
}

/** @param {Source} source */
export function confirmRemoval(source) {
  const warning = h(
    "p",
    {},
    h("strong", {}, source.title),
    " will be deleted, with its transcript and clips. Its words are erased from every conversation.",
  );
  const keep = h("input", { type: "checkbox" });
  const option = h("label", { class: "check" }, keep, "Keep its quotes in conversations");
  openForm("Remove this source?", [warning, option], "Remove", () =>
    changeSource(source, keep.checked ? "?keep_quotes=true" : "", "DELETE"),
  );
}
