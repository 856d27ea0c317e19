// Files and folders dropped anywhere on the page.

import { json } from "../api/client.js";
import { byId } from "../base/dom.js";
import { count } from "../base/format.js";
import { toast } from "../base/toast.js";

/** @typedef {{ name: string, file: File }} NamedFile The name holds the folders below the one dropped into. */

const NAMED_SKIPS = 3;
const HIDDEN = /^(\.|~\$|__MACOSX$)/; // As in ingest/sources/discovery.py.

/** @param {DragEvent} event */
const holdsFiles = (event) => event.dataTransfer?.types.includes("Files");

/**
 * Left to itself, the browser would open the file.
 * @param {string} reason
 */
export function refuseDrops(reason) {
  addEventListener("dragover", (event) => holdsFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    toast(reason);
  });
}

/** @param {(files: NamedFile[]) => void} ondrop */
export function acceptDrops(ondrop) {
  const app = byId("app");
  addEventListener("dragover", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    app.classList.add("dropping");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || app.classList.remove("dropping"));
  addEventListener("drop", async (event) => {
    if (!event.dataTransfer || !holdsFiles(event)) return;
    event.preventDefault();
    app.classList.remove("dropping");
    const found = [...event.dataTransfer.items].map(async (item) => {
      const entry = item.webkitGetAsEntry();
      if (entry?.isDirectory) return sourcesAmong(await filesIn(entry));
      const file = item.getAsFile();
      return file ? [{ name: file.name, file }] : [];
    });
    ondrop((await Promise.all(found)).flat());
  });
}

/**
 * Of a folder's files, those of the types that `vidcite add` would take from it.
 * @param {NamedFile[]} files
 */
async function sourcesAmong(files) {
  /** @type {{ extensions: string[] }} */
  const { extensions } = await json("/v1/file-types");
  const { taken = [], skipped = [] } = Object.groupBy(files, ({ name }) =>
    extensions.some((extension) => name.toLowerCase().endsWith(extension)) ? "taken" : "skipped",
  );
  const names = skipped
    .slice(0, NAMED_SKIPS)
    .map(({ file }) => file.name)
    .join(", ");
  if (names)
    toast(
      `Skipped ${count(skipped.length, "file")} of a type that is no source: ${names}${skipped.length > NAMED_SKIPS ? ", …" : "."}`,
    );
  return taken;
}

/**
 * Without hidden files and folders.
 * @param {FileSystemEntry} entry
 * @returns {Promise<NamedFile[]>}
 */
async function filesIn(entry) {
  if (HIDDEN.test(entry.name)) return [];
  if (entry.isFile) {
    /** @type {File} */
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return files;
    for (const child of batch) files.push(...(await filesIn(child)));
  }
}
