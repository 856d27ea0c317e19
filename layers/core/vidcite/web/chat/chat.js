// The chat pane: the conversation on show, and asking within it.

import { everything, hasStatus, json } from "../api/client.js";
import { exportItems } from "../api/exports.js";
import { button, failure, waiting } from "../base/controls.js";
import { byId, fill, h } from "../base/dom.js";
import { count } from "../base/format.js";
import { menuButton } from "../base/menu.js";
import { Signal } from "../base/signal.js";
import { isAbort, reasonOf, sleep, succession } from "../base/tasks.js";
import { toast } from "../base/toast.js";
import { choice } from "../library/scope.js";
import { findSource, refreshSources, sources } from "../library/sources.js";
import { toAddress } from "../shell/address.js";
import { show } from "../shell/views.js";
import { suggest } from "../viewer/opening.js";
import { setCited } from "../viewer/state.js";
import { composer } from "./composer.js";
import { openHistory } from "./history.js";
import { adoptScope, restoreChoice, saveChoice, scopeMeantBy } from "./scope.js";
import { Turn } from "./turn.js";
import { welcome } from "./welcome.js";

const CAUTION = "Citations show where an answer came from. Check them before you rely on it.";
// A page reloaded in the middle of an answer waits this long, in all, for the server to finish it.
const UNFINISHED_SECONDS = [1, 2, 4, 8, 15, 30];

const conversationId = new Signal(/** @type {string | null} */ (null));
const answering = new Signal(/** @type {AbortController | null} */ (null));
const thread = h("div", { class: "thread" });
const announcer = h("p", { class: "spoken", role: "status" });
const nextShowing = succession();
let showing = nextShowing();
/** @type {Turn[]} */
let turns = [];

export function startChat() {
  restoreChoice();
  choice.watch(() => saveChoice(conversationId.value));
  const exporter = menuButton("Export", "download", () =>
    exportItems(
      `conversations/${conversationId.value}/export`,
      ["markdown", "json"],
      thread.querySelector("h3")?.textContent ?? "conversation",
    ),
  );
  const past = button("History", "history", () =>
    openHistory(conversationId.value, openConversation, (id) => id === conversationId.value && reset(null)),
  );
  const fresh = button("New chat", "plus", () => {
    reset(null);
    byId("question").focus();
  });
  fill(
    byId("chat"),
    h("div", { class: "pane-head" }, h("h2", {}, "Chat"), exporter, past, fresh),
    h("div", { class: "scroll" }, thread, welcome(ask)),
    h("div", { class: "chat-foot" }, composer(ask, answering), h("p", { class: "caution" }, CAUTION), announcer),
  );
  const keepAddress = () => toAddress({ chat: conversationId.value });
  addEventListener("popstate", keepAddress);
  conversationId.watch((id) => {
    exporter.hidden = !id;
    keepAddress();
  });
  sources.watch(() => turns.forEach((turn) => turn.checkSources()));
}

/** @param {string | null} id */
function reset(id) {
  showing = nextShowing();
  turns = [];
  setCited([]);
  answering.value = null;
  conversationId.value = id;
  fill(thread);
  return showing;
}

/**
 * @param {string} question
 * @param {Scope} [scope] for its retry
 */
function addTurn(question, scope) {
  const conversation = () => `conversations/${conversationId.value}/`;
  const retry = () =>
    ask(
      question,
      scope?.source_ids?.every(findSource) ? scope : undefined,
      turn.stored?.startsWith(conversation()) ? turn.stored.split("/").at(-1) : undefined,
    );
  /** @type {Turn} */
  const turn = new Turn(question, retry, showing);
  turns.push(turn);
  thread.append(turn.element);
  return turn;
}

/**
 * Marks its citations on the timeline, and has the first one ready in the player.
 * @param {Turn | undefined} turn
 */
function present(turn) {
  setCited(turn?.answer.citations ?? []);
  const first = turn?.answer.citations[0]?.citation;
  if (first?.source_state === "current") suggest(findSource(first.source_id), first);
}

/**
 * After a 404, finds out what someone else has removed, so that Retry goes on without it.
 * @param {unknown} error
 * @param {Scope} scope that the question was put to
 */
async function explainFailure(error, scope) {
  if (!hasStatus(error, 404)) return reasonOf(error);
  await refreshSources().catch(() => {});
  if (!(scope.source_ids ?? []).every(findSource)) return "A source that this question was put to has been removed.";
  conversationId.value = null;
  return "This conversation has been deleted. Retry asks the question in a new one.";
}

/**
 * @param {string} question
 * @param {Scope} [scope] by default, the sources chosen in the library
 * @param {string} [retried] the id of a message of the turn that is asked again, whose history then counts
 */
export async function ask(question, scope, retried) {
  const within = scope ?? scopeMeantBy(question);
  if (within.source_ids?.length === 0) return toast("Choose at least one source first.");
  show("chat");
  answering.value?.abort();
  const stop = (answering.value = new AbortController());
  const turn = addTurn(question, scope);
  turn.element.scrollIntoView({ block: "start" });
  announcer.textContent = "";
  await turn.stream(
    { question, conversation_id: conversationId.value, retry_of: retried, ...within },
    stop.signal,
    (id) => saveChoice((conversationId.value = id), within),
    (error) => explainFailure(error, within),
  );
  if (answering.value !== stop) return;
  answering.value = null;
  announcer.textContent = `Finished, with ${count(turn.answer.citations.length, "citation")}.`;
  present(turn);
}

/**
 * @param {string} id
 * @returns {Promise<void>}
 */
export async function openConversation(id) {
  const signal = reset(id);
  const path = `conversations/${id}/messages`;
  const note = thread.appendChild(waiting("Loading the conversation…"));
  /** @type {Map<string, Turn>} */
  const shown = new Map();
  try {
    adoptScope((await json(`conversations/${id}`, { signal })).scope ?? {});
    for (const seconds of [0, ...UNFINISHED_SECONDS]) {
      await sleep(seconds, signal);
      /** @type {Message[]} */
      const messages = await everything(path, "messages", { signal });
      if (seconds && turns.length > shown.size) return; // The user has gone on to ask something else.
      for (const [index, { id: questionId, role, content }] of messages.entries()) {
        if (role !== "user") continue;
        const turn = shown.get(questionId) ?? addTurn(content);
        shown.set(questionId, turn);
        turn.stored = `${path}/${questionId}`;
        const answer = messages[index + 1];
        if (answer?.role !== "assistant") turn.showUnanswered(!answer && seconds !== UNFINISHED_SECONDS.at(-1));
        else if (!turn.answer.path) turn.show(`${path}/${answer.id}`, answer);
      }
      note.remove();
      if (!seconds) turns.at(-1)?.element.scrollIntoView({ block: "start" });
      present(turns.at(-1));
      if (messages.at(-1)?.role !== "user") return;
    }
  } catch (error) {
    if (isAbort(error)) return;
    if (!hasStatus(error, 404))
      return fill(
        thread,
        failure(reasonOf(error), () => openConversation(id)),
      );
    reset(null);
    toast("That conversation has been deleted, or belongs to another key.");
  }
}
