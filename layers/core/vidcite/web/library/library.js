// The library pane: adding, filtering and the list of sources.

import { mayWrite } from "../api/session.js";
import { button } from "../base/controls.js";
import { arrange, byId, fill, h } from "../base/dom.js";
import { current } from "../viewer/state.js";
import { adding } from "./adding.js";
import { refuseDrops } from "./dropping.js";
import { filters } from "./filters.js";
import { reportChanges } from "./news.js";
import { sourceRow } from "./row.js";
import { chosenSources, isTicked, passesFilters, tick, watchScope } from "./scope.js";
import { sources } from "./sources.js";
import { showTrash } from "./trash.js";
import { uploadList } from "./uploads.js";

export function startLibrary() {
  const list = h("ul", { class: "sources", "aria-label": "Sources" });
  const total = h("span", { class: "badge" });
  const empty = h("p", { class: "library-empty" });
  const all = h("input", { type: "checkbox" });
  all.addEventListener("change", () => tick(sources.value.filter(passesFilters), all.checked));
  const selectAll = h("label", { class: "check" }, "Select all", all);
  const trash = button("Trash", "trash", showTrash);
  const filtering = filters();
  /** @type {Map<string, ReturnType<typeof sourceRow>>} */
  let rows = new Map();

  function draw() {
    // What is being processed or has failed shows whatever the filters are, or an upload would seem to vanish.
    const shown = sources.value.filter((source) => source.stage || source.error || passesFilters(source));
    rows = new Map(
      shown.map((source) => {
        const row = rows.get(source.id) ?? sourceRow(source);
        row.update(source, { ticked: isTicked(source), open: current.value?.id === source.id });
        return [source.id, row];
      }),
    );
    arrange(
      list,
      [...rows.values()].map((row) => row.element),
    );
    const chosen = chosenSources().length;
    all.checked = chosen > 0 && chosen === shown.filter((source) => source.status === "ready").length;
    all.indeterminate = chosen > 0 && !all.checked;
    total.textContent = String(sources.value.length);
    total.hidden = selectAll.hidden = filtering.hidden = !sources.value.length;
    empty.hidden = shown.length > 0;
    empty.textContent = sources.value.length ? "No source passes these filters." : "No sources yet.";
  }

  watchScope(draw);
  current.watch(draw);
  reportChanges();
  if (!mayWrite()) refuseDrops("Your key can only ask. Adding sources takes a key with the role write.");
  fill(
    byId("library"),
    h("div", { class: "pane-head" }, h("h2", {}, "Sources"), total, selectAll),
    h("div", { class: "scroll" }, mayWrite() && adding(), filtering, uploadList, list, empty, mayWrite() && trash),
  );
}
