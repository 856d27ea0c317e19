// The conversation on show, in the app and in the widget: its turns, asking within it, and reading it back.

import { allPages } from "../api/http.js";
import { waiting } from "../base/controls.js";
import { fill, h } from "../base/dom.js";
import { count, localDay } from "../base/format.js";
import { Signal } from "../base/signal.js";
import { sleep, succession } from "../base/tasks.js";
import { Turn } from "./turn.js";

export const CAUTION = "Citations show where an answer came from. Check them before you rely on it.";
// A page reloaded in the middle of an answer waits this long, in all, for the server to finish it.
const UNFINISHED_SECONDS = [1, 2, 4, 8, 15, 30];

/**
 * @typedef {object} Owner
 * @property {(question: string, scope: Scope | undefined, retried: string | undefined, asked?: Scope) => unknown} retry
 *   `asked` is what it was put to before, and `retried` is the id of a message of the turn that is asked again, whose history then counts.
 * @property {(turn: HTMLElement) => void} reveal Scrolls to a turn.
 */

export class Thread {
  id = new Signal(/** @type {string | null} */ (null));
  answering = new Signal(/** @type {AbortController | null} */ (null));
  /** @type {Turn[]} */ turns = [];
  element = h("div", { class: "thread" });
  announcer = h("p", { class: "spoken", role: "status" });
  /** @type {Surroundings} */ #surroundings;
  /** @type {Owner} */ #owner;
  #nextShowing = succession();
  #showing = this.#nextShowing();

  /**
   * @param {Surroundings} surroundings
   * @param {Owner} owner
   */
  constructor(surroundings, owner) {
    this.#surroundings = surroundings;
    this.#owner = owner;
  }

  /**
   * Empties it. The signal lasts until the next time.
   * @param {string | null} id
   */
  reset(id) {
    this.#showing = this.#nextShowing();
    this.turns = [];
    this.answering.value = null;
    this.id.value = id;
    fill(this.element);
    return this.#showing;
  }

  /**
   * Gives the turn once it is over, unless another question or conversation has overtaken it.
   * @param {string} question
   * @param {Scope} within
   * @param {object} options
   * @param {(error: unknown) => Promise<string>} options.explain
   * @param {string} [options.retried]
   * @param {Scope} [options.retryScope] what a retry is put to, if not the choice at that time
   * @param {(id: string) => void} [options.onstored]
   */
  async ask(question, within, { explain, retried, retryScope, onstored }) {
    this.answering.value?.abort();
    const stop = (this.answering.value = new AbortController());
    const turn = this.#add(question, within, retryScope);
    this.#owner.reveal(turn.element);
    this.announcer.textContent = "";
    await turn.stream(
      { question, conversation_id: this.id.value, retry_of: retried, today: localDay(), ...within },
      stop.signal,
      (id) => {
        this.id.value = id;
        onstored?.(id);
      },
      explain,
    );
    if (this.answering.value !== stop) return undefined;
    this.answering.value = null;
    this.announcer.textContent = `Finished, with ${count(turn.answer.citations.length, "citation")}.`;
    return turn;
  }

  /**
   * Shows the stored turns, after `reset`.
   * @param {{ before?: () => Promise<unknown>, onread?: (last: Turn | undefined) => void }} [steps]
   */
  async readBack({ before, onread } = {}) {
    const [signal, path] = [this.#showing, `conversations/${this.id.value}/messages`];
    const note = this.element.appendChild(waiting("Loading the conversation…"));
    /** @type {Map<string, Turn>} */
    const shown = new Map();
    await before?.();
    for (const seconds of [0, ...UNFINISHED_SECONDS]) {
      await sleep(seconds, signal);
      /** @type {Message[]} */
      const messages = await allPages(this.#surroundings.request, path, "messages", { signal });
      if (seconds && this.turns.length > shown.size) return; // The user has gone on to ask something else.
      for (const [index, { id: questionId, role, content, scope }] of messages.entries()) {
        if (role !== "user") continue;
        const turn = shown.get(questionId) ?? this.#add(content, scope ?? undefined);
        shown.set(questionId, turn);
        turn.stored = `${path}/${questionId}`;
        const answer = messages[index + 1];
        if (answer?.role !== "assistant") turn.showUnanswered(!answer && seconds !== UNFINISHED_SECONDS.at(-1));
        else if (!turn.answer.path) turn.show(`${path}/${answer.id}`, answer);
      }
      note.remove();
      const last = this.turns.at(-1);
      if (last && !seconds) this.#owner.reveal(last.element);
      onread?.(last);
      if (messages.at(-1)?.role !== "user") return;
    }
  }

  /**
   * @param {string} question
   * @param {Scope} [asked] what it was put to
   * @param {Scope} [scope] for its retry
   */
  #add(question, asked, scope) {
    const retry = () => {
      const here = turn.stored?.startsWith(`conversations/${this.id.value}/`);
      return this.#owner.retry(question, scope, here ? turn.stored?.split("/").at(-1) : undefined, asked);
    };
    /** @type {Turn} */
    const turn = new Turn(this.#surroundings, question, retry, this.#showing);
    this.turns.push(turn);
    this.element.append(turn.element);
    return turn;
  }
}
