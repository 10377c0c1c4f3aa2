// Editing a JSON document through the forms of list_parts.html.

import { on } from "./page.js";

/** A comma divides the entries, unless it is between digits or follows a backslash. */
export function listOf(text) {
  return text.split(/\n|(?<![\d\\]),|(?<!\\),(?!\d)/).map((each) => each.replaceAll("\\,", ",").trim()).filter(Boolean);
}

function valueOf(field, shape) {
  return shape === "list" ? listOf(field.value) : field.value;
}

function rowsOf(section) {
  return [...section.querySelectorAll(".entry")].flatMap((row) => {
    const fields = [...row.querySelectorAll("[data-part]")];
    if (fields.every((field) => !field.value.trim())) return [];
    const parts = fields.map((field) => [field.dataset.part, valueOf(field, field.dataset.shape)]);
    return [parts[0][0] ? Object.fromEntries(parts) : parts[0][1]];
  });
}

/** The document as edited. A field that was not touched stays exactly as it was stored. */
export function draftOf(editor) {
  const draft = JSON.parse(editor.dataset.document);
  for (const section of editor.querySelectorAll("[data-field][data-edited]")) {
    const { field, shape } = section.dataset;
    draft[field] = shape === "rows" ? rowsOf(section) : valueOf(section.querySelector("textarea, select"), shape);
  }
  return draft;
}

export function markEdited(section) {
  section.dataset.edited = "";
  document.getElementById("unsaved").hidden = false;
  section.dispatchEvent(new Event("edited", { bubbles: true }));
}

export function addRow(section) {
  const row = section.querySelector("template").content.firstElementChild.cloneNode(true);
  return section.querySelector(".entries").appendChild(row);
}

/** What was typed before this script ran, or what the browser put back, is an edit too. */
function findEdits() {
  const changed = (field) =>
    field.matches("select") ? !field.selectedOptions[0].defaultSelected : field.value !== field.defaultValue;
  for (const field of document.querySelectorAll("[data-field] :is(input, textarea, select)")) {
    if (changed(field)) markEdited(field.closest("[data-field]"));
  }
}

for (const moment of ["DOMContentLoaded", "pageshow"]) addEventListener(moment, findEdits);
on("input", "[data-field]", markEdited);
on("click", "[data-field] [data-add]", (button) => addRow(button.closest("[data-field]")).querySelector("input").focus());

on("click", "[data-field] [data-remove]", (button) => {
  const section = button.closest("[data-field]");
  button.closest(".entry").remove();
  section.querySelector("summary").focus();
  markEdited(section);
});

addEventListener("beforeunload", (event) => {
  if (!document.getElementById("unsaved").hidden) event.preventDefault();
});
