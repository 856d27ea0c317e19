// What shows in place of the app: the form that asks for a key, or why the app couldn't start.

import { json } from "../api/client.js";
import { forgetKey, keepKey, session } from "../api/session.js";
import { failure, field } from "../base/controls.js";
import { byId, fill, h } from "../base/dom.js";
import { reasonOf } from "../base/tasks.js";

const signOuts = new BroadcastChannel("vidcite.sign-out");
signOuts.addEventListener("message", ({ data: key }) => key === session.key && leave());

/** @param {Child[]} content */
function bar(...content) {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  document.querySelector("video")?.pause();
  document.querySelector("audio")?.pause();
  byId("app").hidden = true;
  byId("gate").hidden = false;
  fill(byId("gate-content"), content);
}

/** @param {unknown} error */
export function showStartFailure(error) {
  bar(failure(reasonOf(error), () => location.reload()));
}

export function askForKey() {
  const key = h("input", {
    type: "password",
    required: true,
    autocomplete: "current-password",
    pattern: "\\s*[!-~]+\\s*",
    placeholder: "vc_…",
  });
  const lasting = h("input", { type: "checkbox" });
  const problem = h("p", { class: "problem", role: "alert" }, session.key && "The key in use is no longer valid.");
  forgetKey();

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    session.key = key.value.trim();
    try {
      await json("/v1/me");
      keepKey(session.key, lasting.checked);
      location.reload();
    } catch (error) {
      problem.textContent = reasonOf(error);
    }
  }

  bar(
    h(
      "form",
      { class: "stack", onsubmit },
      h(
        "p",
        { class: "quiet" },
        "This server needs a key. Its owner makes one with ",
        h("code", {}, "vidcite keys create"),
        ".",
      ),
      field("API key", key),
      h("label", { class: "check" }, lasting, "Remember on this device"),
      problem,
      h("button", { class: "button primary" }, "Sign in"),
    ),
  );
  key.focus();
}

/** Signs out every tab that uses this key. */
export function signOut() {
  signOuts.postMessage(session.key);
  leave();
}

function leave() {
  forgetKey();
  location.assign("/");
}
