// Modal dialogs.

import { button, iconButton } from "./controls.js";
import { h } from "./dom.js";
import { reasonOf } from "./tasks.js";

/**
 * @param {string} title
 * @param {Child} content
 */
export function openDialog(title, content) {
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { "aria-label": title, closedby: "any", onclose: () => dialog.remove() },
    h(
      "div",
      { class: "dialog-head" },
      h("h2", {}, title),
      iconButton("Close", "close", () => dialog.close()),
    ),
    content,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * A dialog that closes once `submit` has succeeded, and else says why it failed: at the control whose `name` is
 * among the error's `errors`, if there is one.
 * @param {string} title
 * @param {Child} content
 * @param {string} verb
 * @param {() => Promise<unknown>} submit
 */
export function openForm(title, content, verb, submit) {
  const problem = h("p", { id: "form-problem", class: "problem", role: "alert" });
  const confirm = h("button", { class: "button primary" }, verb);

  /** @param {unknown} error */
  function showProblem(error) {
    const { errors = {} } = /** @type {{ errors?: Record<string, string> }} */ (error);
    const controls = [...dialog.querySelectorAll("input")];
    const faulty = controls.find((control) => errors[control.name]);
    for (const control of controls) {
      control.ariaInvalid = control === faulty ? "true" : null;
      control.setAttribute("aria-describedby", control === faulty ? problem.id : "");
    }
    if (faulty) faulty.closest("label")?.after(problem);
    else buttons.before(problem);
    problem.textContent = errors[faulty?.name ?? ""] ?? reasonOf(error);
    faulty?.focus();
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit();
      dialog.close();
    } catch (error) {
      showProblem(error);
      confirm.disabled = false;
    }
  }
  const buttons = h(
    "div",
    { class: "dialog-buttons" },
    button("Cancel", null, () => dialog.close()),
    confirm,
  );
  const dialog = openDialog(title, h("form", { class: "stack", onsubmit }, content, problem, buttons));
}
