// Shortcuts. An element with data-key="x", or "g o" for two keys in turn, is clicked or focused by
// it, and is listed under `?` by its data-key-label. Scripts add others with `shortcut`.

import { element, on } from "./page.js";

const scripted = new Map();
let prefix = "";

export function shortcut(key, label, run) {
  scripted.set(key, { label, run });
}

function available() {
  const found = new Map(scripted);
  for (const target of document.querySelectorAll("[data-key]:not(:disabled)")) {
    if (found.has(target.dataset.key) || target.closest("[hidden], dialog:not([open])")) continue;
    const run = () => (target.matches("input, textarea, select") ? target.focus() : target.click());
    found.set(target.dataset.key, { label: target.dataset.keyLabel ?? target.textContent, run });
  }
  return found;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.key === "Shift") return;
  const typing = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (typing && event.key === "Escape") event.target.blur();
  const pressing = ["Enter", " "].includes(event.key) && event.target.matches("a, button, summary, input");
  const choosing = event.key.startsWith("Arrow") && event.target.matches("[type=radio]");
  if (typing || pressing || choosing || document.querySelector("dialog[open]")) return;
  const keys = available();
  const key = prefix + event.key;
  prefix = [...keys.keys()].some((known) => known.startsWith(`${key} `)) ? `${key} ` : "";
  if (!keys.has(key)) return;
  event.preventDefault();
  keys.get(key).run(event);
});

on("click", '[data-open="shortcuts"]', () => {
  const rows = [...available()].flatMap(([key, { label }]) => [
    element("dt", {}, ...key.split(" ").flatMap((each) => [element("kbd", {}, each), " "])),
    element("dd", {}, label),
  ]);
  document.querySelector("#shortcuts dl").replaceChildren(...rows);
});
