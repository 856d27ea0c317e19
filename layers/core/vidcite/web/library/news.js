// Tells of changes to the sources that the list may not have in sight: a failure, or a removal.

import { toast } from "../base/toast.js";
import { current } from "../viewer/state.js";
import { choice } from "./scope.js";
import { findSource, sources } from "./sources.js";

export function reportChanges() {
  let before = new Map(sources.value.map((source) => [source.id, source]));
  sources.watch((latest) => {
    for (const { id, title, error } of latest) {
      if (error && error !== before.get(id)?.error) toast(`“${title}” failed: ${error}`);
    }
    for (const { id, title } of before.values()) {
      const inUse = choice.value.only?.includes(id) || current.value?.id === id;
      if (inUse && !findSource(id)) toast(`“${title}” has been removed from the library.`);
    }
    before = new Map(latest.map((source) => [source.id, source]));
  });
}
