// The taxonomy's forms whose body is more than their fields.

import { undoChange } from "./forms.js";
import { on } from "./page.js";
import "./types.js";

const BODIES = {
  // Only what was changed, so that a colleague's edit of another field stands.
  edit(form) {
    const fields = [...form.querySelectorAll("[data-field]")].filter((field) => field.value !== field.dataset.was);
    const value = (field) => (field.matches("select") ? Number(field.value) || null : field.value);
    return Object.fromEntries(fields.map((field) => [field.dataset.field, value(field)]));
  },
  split(form) {
    const names = [...form.querySelectorAll("[data-members]")];
    return { parts: names.map((field) => ({ name: field.value, members: JSON.parse(field.dataset.members) })) };
  },
};

// While capturing, which is before forms.js reads the body.
document.addEventListener(
  "submit",
  ({ target: form }) => {
    if (form.dataset.compose) form.dataset.body = JSON.stringify(BODIES[form.dataset.compose](form));
  },
  { capture: true },
);

on("click", "[data-undo]", (button) => undoChange(button.dataset.undo, { question: button.dataset.question }));
