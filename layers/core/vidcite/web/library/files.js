// The file and the captions that a source is made from: seeing, changing and detaching them.

import { button } from "../base/controls.js";
import { openDialog, openForm } from "../base/dialog.js";
import { h } from "../base/dom.js";
import { changeSource } from "./editing.js";
import { enqueue } from "./uploads.js";

const AFTER_DETACHING = {
  file: "will be moved to the trash. The source keeps its captions, as a transcript.",
  captions: "will be moved to the trash. The recording is then transcribed.",
};

/** @param {Source} source */
export function showFiles(source) {
  const isRecording = source.kind === "video" || source.kind === "audio";
  // A bare transcript's only file is its captions.
  const names =
    source.kind === "transcript"
      ? { file: null, captions: source.captions_name ?? source.file_name }
      : { file: source.file_name, captions: source.captions_name };

  /**
   * @param {"file" | "captions"} role
   * @param {string} label
   * @param {string} absent
   */
  function row(role, label, absent) {
    const name = names[role];
    const picker = h("input", { type: "file", hidden: true });
    picker.addEventListener("change", () => {
      const file = picker.files?.[0];
      if (!file) return;
      enqueue([{ name: file.name, file }], true, { source_id: source.id, role });
      dialog.close();
    });
    const detach = () => {
      dialog.close();
      const warning = h("p", {}, h("strong", {}, name), ` ${AFTER_DETACHING[role]}`);
      openForm(`Detach the ${label.toLowerCase()}?`, warning, "Detach", () =>
        changeSource(source, `/${role}`, "DELETE"),
      );
    };
    return h(
      "div",
      { class: "attachment", role: "group", "aria-label": label },
      h("small", {}, label),
      name ? h("strong", { dir: "auto" }, name) : h("span", { class: "quiet" }, absent),
      picker,
      button(name ? "Change" : "Add", "upload", () => picker.click(), { class: "button outlined" }),
      isRecording && names.captions && button("Detach", null, detach, { class: "button outlined" }),
    );
  }

  const dialog = openDialog(
    source.title,
    h(
      "div",
      { class: "stack" },
      source.kind === "document"
        ? row("file", "File", "None")
        : [
            row("file", "Recording", "None: there is nothing to play"),
            row("captions", "Captions", "None: the words come from the recording"),
          ],
    ),
  );
}
