// The ways to add a source: choosing files, dropping them, and pasting a link.

import { json } from "../api/client.js";
import { waiting } from "../base/controls.js";
import { fill, h } from "../base/dom.js";
import { icon } from "../base/icons.js";
import { reasonOf } from "../base/tasks.js";
import { show } from "../shell/views.js";
import { acceptDrops } from "./dropping.js";
import { refreshSources } from "./sources.js";
import { uploadAll } from "./uploads.js";

/** @import { NamedFile } from "./dropping.js" */

const picker = h("input", { type: "file", multiple: true, "aria-label": "Add files" });

export function pickFiles() {
  picker.click();
}

export function adding() {
  /** @param {NamedFile[]} files */
  const take = (files) => {
    uploadAll(files);
    show("sources");
  };
  acceptDrops(take);
  picker.addEventListener("change", () => {
    take([...(picker.files ?? [])].map((file) => ({ name: file.name, file })));
    picker.value = "";
  });
  const words = h(
    "span",
    {},
    h("strong", {}, "Drop files or browse"),
    "Video, audio, captions, PDF, Word, slides, web pages, EPUB, text, ZIP",
  );
  return h("div", { class: "adding" }, h("label", { class: "dropzone" }, picker, icon("upload"), words), linkForm());
}

function linkForm() {
  const link = h("input", {
    type: "text",
    inputmode: "url",
    required: true,
    spellcheck: "false",
    "aria-label": "Podcast, file or YouTube link",
    placeholder: "Podcast, file or YouTube link",
  });
  const add = h("button", { class: "button outlined" }, "Add");
  const state = h("div", { class: "state" });

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    add.disabled = true;
    fill(state, waiting("Reading the link…"));
    try {
      /** @type {{ changes: { name: string, error: string | null }[] }} */
      const { changes } = await json("links", { body: { url: link.value.trim() } });
      await refreshSources();
      link.value = "";
      const [first, ...more] = changes.filter((change) => change.error);
      const others = more.length ? ` ${more.length} more could not be added either.` : "";
      fill(state, first && h("p", { class: "problem", role: "alert" }, `${first.name}: ${first.error}${others}`));
    } catch (error) {
      fill(state, h("p", { class: "problem", role: "alert" }, reasonOf(error)));
    }
    add.disabled = false;
  }
  return h("form", { class: "link-form", onsubmit, oninput: () => fill(state) }, link, add, state);
}
