// Light or dark: the system's choice, unless the user wants the other.

import { iconButton } from "../base/controls.js";

const STORED_THEME = "vidcite.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(STORED_THEME) ?? "";
}

export function themeButton() {
  return iconButton("Switch between light and dark", "theme", () => {
    const system = systemIsDark.matches ? "dark" : "light";
    const next = (localStorage.getItem(STORED_THEME) ?? system) === "dark" ? "light" : "dark";
    if (next === system) localStorage.removeItem(STORED_THEME);
    else localStorage.setItem(STORED_THEME, next);
    applyTheme();
  });
}
