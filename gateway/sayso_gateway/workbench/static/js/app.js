// What every page runs.

import "./forms.js";
import "./keys.js";
import "./outbox.js";
import "./read-only.js";
import { on, toast } from "./page.js";

on("click", "[data-open]", (button) => document.getElementById(button.dataset.open).showModal());
on("click", "[data-close]", (button) => button.closest("dialog").close());

on("click", "[data-copy]", async (button) => {
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  const copied = await navigator.clipboard?.writeText(source.textContent).then(() => true, () => false);
  toast(copied ? "Copied." : "It is selected: copy it with the keyboard.");
});

// By now every screen's own script has run too.
document.addEventListener("DOMContentLoaded", () => {
  delete document.documentElement.dataset.loading;
  document.querySelector("main [autofocus]:not(dialog *)")?.focus();
});
