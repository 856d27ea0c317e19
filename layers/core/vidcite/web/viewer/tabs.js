// The panels under a player or over a document, of which one shows. Each is loaded when it is first chosen.

import { load, segments } from "../base/controls.js";
import { fill, h } from "../base/dom.js";

/** @typedef {{ make: () => Promise<Child>, tools?: Child, onshow?: () => unknown }} Tab */

/** @param {Record<string, Tab>} tabs by name; the first shows */
export function tabbed(tabs) {
  const names = Object.keys(tabs);
  const panels = new Map(names.map((name) => [name, h("div", { class: "tab-panel" })]));
  const tools = h("div", { class: "tab-tools" });

  /** @param {string} chosen */
  function choose(chosen) {
    for (const [name, panel] of panels) panel.hidden = name !== chosen;
    const [tab, panel] = [tabs[chosen], panels.get(chosen)];
    if (tab && panel && !panel.hasChildNodes()) load(panel, "Loading…", tab.make);
    fill(tools, tab?.tools);
    tab?.onshow?.();
  }

  const first = names[0] ?? "";
  const switcher = segments("Show", names, first, choose);
  choose(first);
  return {
    element: h("div", { class: "tabs" }, h("div", { class: "tab-bar" }, switcher, tools), [...panels.values()]),
    /** @param {string} name */
    show: (name) => switcher.querySelectorAll("button")[names.indexOf(name)]?.click(),
  };
}
