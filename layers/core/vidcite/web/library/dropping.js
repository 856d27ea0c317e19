// Files and folders dropped anywhere on the page.

import { byId } from "../base/dom.js";

/** @typedef {{ name: string, file: File }} NamedFile The name holds the folders below the one dropped into. */

/** @param {(files: NamedFile[]) => void} ondrop */
export function acceptDrops(ondrop) {
  const app = byId("app");
  /** @param {DragEvent} event */
  const holdsFiles = (event) => event.dataTransfer?.types.includes("Files");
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
      if (entry?.isDirectory) return filesIn(entry);
      const file = item.getAsFile();
      return file ? [{ name: file.name, file }] : [];
    });
    ondrop((await Promise.all(found)).flat());
  });
}

/**
 * Hidden files and pictures lie in many folders, and are never sources.
 * @param {FileSystemEntry} entry
 * @returns {Promise<NamedFile[]>}
 */
async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    /** @type {File} */
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return file.type.startsWith("image/") ? [] : [{ name: entry.fullPath.slice(1), file }];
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
