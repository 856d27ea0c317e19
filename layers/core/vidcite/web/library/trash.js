// The trash: sources that were pruned and versions that were replaced, each of which can be restored.

import { json } from "../api/client.js";
import { button, load } from "../base/controls.js";
import { openDialog } from "../base/dialog.js";
import { h } from "../base/dom.js";
import { day, facts } from "../base/format.js";
import { refreshSources } from "./sources.js";

/**
 * @typedef {{ id: string, title: string, version: string, file_name: string | null, captions_name: string | null,
 *   reason: "replaced" | "pruned", trashed_at: string, expires_at: string }} TrashItem
 */

const REASONS = { replaced: "Replaced", pruned: "Its file was gone" };

export function showTrash() {
  const list = h("div", { class: "stack" });
  const dialog = openDialog("Trash", list);

  /** @param {TrashItem} item */
  function row({ id, title, version, file_name, captions_name, reason, trashed_at, expires_at }) {
    const restore = async () => {
      await json(`sources/${id}/restore`, { body: { version } });
      dialog.close();
      await refreshSources();
    };
    return h(
      "div",
      { class: "attachment", role: "group", "aria-label": title },
      h("strong", { dir: "auto" }, title),
      button("Restore", "retry", restore, { class: "button outlined" }),
      h(
        "small",
        {},
        facts(file_name, captions_name, `${REASONS[reason]} on ${day(trashed_at)}`, `Kept until ${day(expires_at)}`),
      ),
    );
  }

  load(list, "Reading the trash…", async () => {
    /** @type {{ trash: TrashItem[] }} */
    const { trash } = await json("trash");
    const empty = "The trash is empty. It keeps what is replaced or pruned for 30 days, with its corrections.";
    return trash.length ? trash.map(row) : h("p", { class: "quiet" }, empty);
  });
}
