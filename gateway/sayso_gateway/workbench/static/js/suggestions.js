// Answering a page of suggestions, and keeping the score of a spot check.

import { call, newKey } from "./api.js";
import { announce } from "./forms.js";
import { shortcut } from "./keys.js";
import { counted, on, refresh } from "./page.js";

const byId = (id) => document.getElementById(id);
const tally = { checked: 0, right: 0 };
let lastNote;

function answerOf(radio) {
  const answer = JSON.parse(radio.value);
  if ("name" in answer) answer.name = radio.closest(".choices").querySelector(".name").value;
  return Object.keys(answer).length ? [{ family: Number(radio.name), ...answer }] : [];
}

async function save(form) {
  if (form.ariaBusy || !form.reportValidity()) return;
  const { url, pick } = form.dataset;
  const chosen = [...form.querySelectorAll(":checked")];
  form.ariaBusy = "true";
  try {
    const change = await call("POST", url, { items: chosen.flatMap(answerOf) }, { key: newKey() });
    if (pick === "sample") {
      tally.checked += chosen.length;
      tally.right += chosen.filter((radio) => radio.defaultChecked).length;
    }
    await refresh();
    scrollTo(0, 0);
    lastNote?.remove(); // or they would pile up over the rows
    lastNote = announce(change, url);
  } finally {
    form.ariaBusy = null;
  }
}

function showTally() {
  if (!tally.checked) return;
  const share = ((100 * tally.right) / tally.checked).toFixed(1);
  byId("tally").textContent = `${tally.right} of ${counted(tally.checked, "suggestion")} right: ${share}%`;
}

on("change", ".choices [type=radio]", (radio) => {
  const name = radio.closest(".choices").querySelector(".name");
  name.disabled = !("name" in JSON.parse(radio.value));
  if (!name.disabled) name.select();
});

// Enter ends a name. It must not save rows that nobody has read, and nor must a held key or the
// second half of a double click.
on("keydown", ".choices .name", (name, event) => {
  if (event.key === "Enter" && !event.isComposing) name.closest(".choices").querySelector(":checked").focus();
});
on("submit", "#answers", (_, event) => event.preventDefault());
on("click", "#save", (button, event) => event.detail > 1 || save(button.form));
shortcut("s", "Save the page and go on", (event) => event.repeat || byId("save")?.click());
on("change", "#goal", (goal) => goal.form.requestSubmit());
document.addEventListener("refreshed", showTally);
