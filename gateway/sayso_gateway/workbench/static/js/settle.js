// An analyst's decision on one item of a batch.

import { call, newKey } from "./api.js";
import { startChoice } from "./choose-type.js";
import { announce } from "./forms.js";
import { on, refresh } from "./page.js";

const part = (name) => document.getElementById(`decision-${name}`);

on("click", "[data-decide]", (button) => {
  const dialog = document.getElementById("decision");
  if (dialog.dataset.url !== button.dataset.decide) [part("note").value, part("case").checked] = ["", false];
  dialog.dataset.url = button.dataset.decide;
  part("text").textContent = button.closest("tr").querySelector("bdi").textContent;
  dialog.showModal();
  startChoice(dialog.querySelector(".type-choice"));
});

on("input", "#decision-note", (note) => {
  part("case").checked ||= note.value !== "";
});

on("chosen", "#decision", async (dialog, { detail: types }) => {
  const { url } = dialog.dataset;
  const asCase = part("case").checked ? { add_to_guide: true, note: part("note").value } : {};
  dialog.close();
  const change = await call("POST", url, { types, ...asCase }, { key: newKey() });
  await refresh();
  announce(change, url);
});
