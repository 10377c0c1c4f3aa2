// Fixing the label of a row of the test log.

import { call, newKey } from "./api.js";
import { startChoice } from "./choose-type.js";
import { announce } from "./forms.js";
import { on, refresh } from "./page.js";

on("click", "[data-fix]", (button) => {
  const dialog = document.getElementById("fix");
  dialog.dataset.url = button.dataset.fix;
  dialog.querySelector("#fix-text").textContent = button.closest("tr").querySelector("bdi").textContent;
  dialog.showModal();
  // A lone label is replaced. Of several, most are probably right, so they stay until removed.
  const held = JSON.parse(button.dataset.types);
  startChoice(dialog.querySelector(".type-choice"), held.length > 1 ? held : []);
});

on("chosen", "#fix", async (dialog, { detail: types }) => {
  const { url } = dialog.dataset;
  dialog.close();
  const change = await call("PUT", url, { types }, { key: newKey() });
  await refresh();
  announce(change, url);
});

// A suggestion's button goes once it is taken, so the keyboard keeps its place on the one beside it.
on("submit", ".row-actions form", (form) => form.parentElement.querySelector("[data-fix]").focus());
