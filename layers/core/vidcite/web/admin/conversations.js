// Everybody's conversations, each of which unfolds to its messages and citations.

import { everything } from "../api/client.js";
import { exportItems } from "../api/exports.js";
import { failure, load } from "../base/controls.js";
import { h } from "../base/dom.js";
import { facts } from "../base/format.js";
import { menuButton } from "../base/menu.js";
import { AnswerView } from "../chat/answer.js";
import { outcomeLine } from "../chat/footer.js";
import { conversationFacts, conversationList } from "../chat/history.js";

/** @param {AbortSignal} until */
export async function allConversations(until) {
  const list = await conversationList("admin/conversations", (conversation) => row(conversation, until));
  return h("section", { class: "board" }, h("h3", {}, "Conversations"), list);
}

/**
 * @param {Conversation} conversation
 * @param {AbortSignal} until
 */
function row(conversation, until) {
  const { id, title, key_id, needs_human } = conversation;
  const body = h("div", { class: "review" });
  const summary = h(
    "summary",
    { class: "conversation" },
    h("strong", { dir: "auto" }, title),
    h("small", {}, facts(conversationFacts(conversation), `key ${key_id}`)),
    needs_human && h("span", { class: "doubt" }, "Needs a person"),
  );

  async function read() {
    /** @type {Message[]} */
    const messages = await everything(`admin/conversations/${id}/messages`, "messages", { signal: until });
    return [
      messages.map((message) =>
        message.role === "user"
          ? h("h4", { class: "question", dir: "auto" }, message.content)
          : answer(id, message, until),
      ),
      menuButton("Export", "download", () => exportItems(`conversations/${id}/export`, ["markdown", "json"], title)),
    ];
  }
  return h(
    "li",
    {},
    h("details", { ontoggle: () => body.hasChildNodes() || load(body, "Loading…", read) }, summary, body),
  );
}

/**
 * @param {string} conversationId
 * @param {Message} message
 * @param {AbortSignal} until
 */
function answer(conversationId, message, until) {
  const { metadata } = message;
  const shown = new AnswerView(until);
  shown.path = `conversations/${conversationId}/messages/${message.id}`;
  shown.show(message);
  return [
    shown.element,
    metadata?.error && failure(metadata.error),
    metadata &&
      h("p", {}, outcomeLine(metadata), metadata.marked_wrong && h("span", { class: "doubt" }, "Marked as wrong")),
  ];
}
