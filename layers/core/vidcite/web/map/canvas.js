// The tree as a map: curves between its nodes, seen through a camera. CSS lays the nodes out.

import { iconButton } from "../base/controls.js";
import { fill, h, svg } from "../base/dom.js";
import { Camera, ZOOM_STEP } from "./camera.js";

/** @import { Branch, Tree } from "./tree.js" */

/**
 * @param {Tree} tree
 * @param {AbortSignal} until
 */
export function canvas(tree, until) {
  const edges = svg("svg", { class: "edges", "aria-hidden": "true" });
  const world = h("div", { class: "world" }, edges, tree.element);
  const viewport = h(
    "div",
    { class: "viewport", tabindex: 0, role: "group", "aria-label": "Canvas: drag or use the arrow keys to pan" },
    world,
  );
  const camera = new Camera(viewport, world);
  const drawEdges = () => fill(edges, tree.visible().map(edgeTo));

  function refit() {
    drawEdges();
    camera.fit();
  }

  /** @param {boolean} open */
  function unfoldAll(open) {
    tree.unfoldAll(open);
    refit();
  }

  // The node stays under the pointer while the rest moves, unless its branches would then be out of sight.
  tree.onfold = (branch, change) => {
    const before = branch.row.getBoundingClientRect();
    change();
    const after = branch.row.getBoundingClientRect();
    camera.pan(before.left - after.left, before.top - after.top);
    drawEdges();
    if (branch.list && !branch.list.hidden && branch.parent) camera.reveal(branch.list);
    camera.reveal(branch.row);
  };
  world.addEventListener(
    "focusin",
    ({ target }) => target instanceof Element && target.matches(":focus-visible") && camera.reveal(target),
  );

  // The panel takes its room from the viewport, and must not hide the node that it tells of.
  let width = 0;
  const resizes = new ResizeObserver(() => {
    if (!viewport.clientWidth) return;
    if (viewport.clientWidth !== width) refit();
    width = viewport.clientWidth;
    const chosen = tree.visible().find(({ button }) => button.ariaPressed === "true");
    if (chosen) camera.reveal(chosen.row);
  });
  resizes.observe(viewport);
  until.addEventListener("abort", () => resizes.disconnect());

  const tools = h(
    "div",
    { class: "canvas-tools" },
    iconButton("Zoom in", "plus", () => camera.zoom(ZOOM_STEP)),
    iconButton("Zoom out", "minus", () => camera.zoom(1 / ZOOM_STEP)),
    iconButton("Fit to view", "expand", refit),
    iconButton("Expand all", "unfold", () => unfoldAll(true)),
    iconButton("Collapse all", "fold", () => unfoldAll(false)),
  );
  return h("div", { class: "canvas" }, viewport, tools);
}

/** @param {Branch} branch */
function edgeTo({ row, parent }) {
  if (!parent) return null;
  /** @param {HTMLElement} element */
  const middle = (element) => element.offsetTop + element.offsetHeight / 2;
  const [x1, y1, x2, y2] = [
    parent.row.offsetLeft + parent.row.offsetWidth,
    middle(parent.row),
    row.offsetLeft,
    middle(row),
  ];
  const bend = (x1 + x2) / 2;
  return svg("path", { d: `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2} ${y2}`, "data-hue": row.dataset.hue });
}
