// The Whisper model and the languages.

import { json } from "../api/client.js";
import { field } from "../base/controls.js";
import { h } from "../base/dom.js";
import { reasonOf } from "../base/tasks.js";
import { toast } from "../base/toast.js";

const SIZES = ["auto", "tiny", "base", "small", "medium", "turbo", "large"];

/** @param {{ whisper_model: string | null, language: string | null, caption_languages: string[], fixed: string[] }} now */
export function speechBoard({ whisper_model, language, caption_languages, fixed }) {
  /** @type {(name: string, attributes: Attributes) => HTMLInputElement} */
  const input = (name, attributes) => h("input", { type: "text", name, disabled: fixed.includes(name), ...attributes });
  const sizes = [...new Set([...SIZES, whisper_model ?? "auto"])];
  const whisper = h(
    "select",
    { name: "whisper_model", disabled: fixed.includes("whisper_model") },
    sizes.map((size) => h("option", { selected: size === whisper_model }, size)),
  );
  const spoken = input("language", { value: language, placeholder: "Detected" });
  const captions = input("caption_languages", { value: caption_languages.join(", "), required: true });
  const problem = h("p", { class: "problem", role: "alert" });

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const values = {
      whisper_model: whisper.value === whisper_model ? undefined : whisper.value,
      language: spoken.value.trim() || null,
      caption_languages: captions.value.split(/[\s,]+/).filter(Boolean),
    };
    const body = Object.fromEntries(Object.entries(values).filter(([name]) => !fixed.includes(name)));
    problem.textContent = "";
    try {
      ({ whisper_model } = await json("speech", { method: "PATCH", body }));
      toast("Saved. It holds for what is added from now on.");
    } catch (error) {
      problem.textContent = reasonOf(error);
    }
  }

  const why = whisper_model ? "What is greyed out is set by a variable." : "Amazon Transcribe listens, as deployed.";
  return h(
    "form",
    { class: "board stack", onsubmit },
    h("h3", {}, "Speech"),
    whisper_model && field("Whisper model: a larger one hears better, and takes longer", whisper),
    field("Language of the speech, such as fr", spoken),
    field("Captions to prefer, in order, such as de, en", captions),
    fixed.length > 0 && h("p", { class: "notice" }, why),
    problem,
    fixed.length < 3 && h("button", { class: "button" }, "Save speech settings"),
  );
}
