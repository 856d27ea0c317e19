// A value that tells its watchers when it changes.

/** @template T */
export class Signal {
  /** @type {T} */ #value;
  /** @type {Set<(value: T) => void>} */ #watchers = new Set();

  /** @param {T} value */
  constructor(value) {
    this.#value = value;
  }

  get value() {
    return this.#value;
  }

  set value(value) {
    if (value === this.#value) return;
    this.#value = value;
    for (const watcher of [...this.#watchers]) if (this.#watchers.has(watcher)) watcher(this.#value);
  }

  /**
   * Calls `watcher` now, and on each change until `until` is aborted.
   * @param {(value: T) => void} watcher
   * @param {AbortSignal} [until]
   */
  watch(watcher, until) {
    if (until?.aborted) return;
    this.#watchers.add(watcher);
    until?.addEventListener("abort", () => this.#watchers.delete(watcher));
    watcher(this.#value);
  }
}
