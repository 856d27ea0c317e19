// Panning and zooming a world within a window, by drag, pinch, wheel and keys.

const [SMALLEST, LARGEST] = [0.2, 2.5];
const LARGEST_FIT = 1.1;
const MARGIN = 28;
const DRAG_PIXELS = 5; // A click may wobble this far.
const KEY_PIXELS = 60;
export const ZOOM_STEP = 1.25;

export class Camera {
  #x = 0;
  #y = 0;
  #scale = 1;
  /** @type {HTMLElement} */ #window;
  /** @type {HTMLElement} */ #world;
  /** @type {Map<number, { x: number, y: number }>} */ #pointers = new Map();
  #dragging = false;

  /**
   * @param {HTMLElement} window
   * @param {HTMLElement} world
   */
  constructor(window, world) {
    this.#window = window;
    this.#world = world;
    window.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      this.#pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
      this.#dragging = this.#pointers.size > 1;
    });
    window.addEventListener("pointermove", (event) => this.#drag(event));
    for (const name of /** @type {const} */ (["pointerup", "pointercancel", "pointerleave"])) {
      window.addEventListener(name, (event) => this.#pointers.delete(event.pointerId));
    }
    window.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    window.addEventListener("keydown", (event) => this.#key(event));
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.#x += right;
    this.#y += down;
    this.#world.style.transform = `translate(${this.#x}px, ${this.#y}px) scale(${this.#scale})`;
  }

  /**
   * @param {number} factor
   * @param {{ x: number, y: number }} [fixed] the point of the screen that stays put; by default the window's middle
   */
  zoom(factor, fixed) {
    const { left, top, width, height } = this.#window.getBoundingClientRect();
    const [x, y] = fixed ? [fixed.x - left, fixed.y - top] : [width / 2, height / 2];
    const scale = Math.min(Math.max(this.#scale * factor, SMALLEST), LARGEST);
    const shrink = 1 - scale / this.#scale;
    this.#scale = scale;
    this.pan((x - this.#x) * shrink, (y - this.#y) * shrink);
  }

  fit() {
    const { clientWidth: width, clientHeight: height } = this.#window;
    const { offsetWidth, offsetHeight } = this.#world;
    const snug = Math.min((width - 2 * MARGIN) / offsetWidth, (height - 2 * MARGIN) / offsetHeight);
    this.#scale = Math.min(Math.max(snug, SMALLEST), LARGEST_FIT);
    this.#x = (width - offsetWidth * this.#scale) / 2;
    this.#y = (height - offsetHeight * this.#scale) / 2;
    this.pan(0, 0);
  }

  /**
   * Pans as little as brings an element into sight.
   * @param {Element} element
   */
  reveal(element) {
    const [inner, outer] = [element.getBoundingClientRect(), this.#window.getBoundingClientRect()];
    /** @type {(before: number, after: number) => number} */
    const shift = (before, after) => Math.max(Math.min(after - MARGIN, 0), MARGIN - before);
    this.pan(
      shift(inner.left - outer.left, outer.right - inner.right),
      shift(inner.top - outer.top, outer.bottom - inner.bottom),
    );
  }

  /** @param {PointerEvent} event */
  #drag({ pointerId, clientX: x, clientY: y }) {
    const last = this.#pointers.get(pointerId);
    if (!last || (!this.#dragging && Math.hypot(x - last.x, y - last.y) < DRAG_PIXELS)) return;
    this.#dragging = true;
    this.#window.setPointerCapture(pointerId); // Which also keeps the drag from ending as a click on a node.
    const other = [...this.#pointers].find(([id]) => id !== pointerId)?.[1];
    if (other)
      this.zoom(Math.hypot(x - other.x, y - other.y) / (Math.hypot(last.x - other.x, last.y - other.y) || 1), other);
    else this.pan(x - last.x, y - last.y);
    this.#pointers.set(pointerId, { x, y });
  }

  /**
   * A trackpad's pinch comes as small wheel steps with the Control key.
   * @param {WheelEvent} event
   */
  #wheel(event) {
    event.preventDefault();
    const { deltaX, deltaY, ctrlKey, clientX: x, clientY: y } = event;
    if (Math.abs(deltaX) > Math.abs(deltaY)) return this.pan(-deltaX, 0);
    const steps = Math.min(Math.max(-deltaY / (ctrlKey ? 25 : 150), -1), 1);
    this.zoom(ZOOM_STEP ** steps, { x, y });
  }

  /** @param {KeyboardEvent} event */
  #key({ key, target, ctrlKey, metaKey }) {
    if (ctrlKey || metaKey) return;
    if (key === "+" || key === "=") this.zoom(ZOOM_STEP);
    if (key === "-") this.zoom(1 / ZOOM_STEP);
    if (key === "0") this.fit();
    const [right = 0, down = 0] =
      { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[key] ?? [];
    if (target === this.#window) this.pan(right * KEY_PIXELS, down * KEY_PIXELS);
  }
}
