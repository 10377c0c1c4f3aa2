// Marking spans and their roles. Each word carries its offsets in code points from the server, so
// no string is measured here, where lengths are in UTF-16 units.

import { call, newKey } from "./api.js";
import { announce } from "./forms.js";
import { on, refresh } from "./page.js";

let choice = null; // { id, anchor, focus }: an utterance, and the places of two of its words
let saving = Promise.resolve();

const wordsOf = (said) => [...said.querySelectorAll("[data-start]")];

function chosenWords() {
  const [first, last] = [choice.anchor, choice.focus].sort((one, other) => one - other);
  return wordsOf(document.getElementById(choice.id)).slice(first, last + 1);
}

function choose(said, anchor, focus) {
  choice = { id: said.id, anchor, focus };
  for (const word of document.querySelectorAll(".markable .picked")) word.classList.remove("picked");
  const words = chosenWords();
  for (const word of words) word.classList.add("picked");
  document.getElementById("chosen-words").textContent = words.map((word) => word.textContent).join(" ");
}

/** Changes go one at a time, and each is worked out from the row as the last one left it. */
function save(id, fieldsOf) {
  const run = async () => {
    const row = document.getElementById(id).closest("tr");
    const change = await call("PATCH", row.dataset.annotation, fieldsOf(row), { key: newKey() });
    await refresh({ part: "#marked" });
    announce(change, row.dataset.annotation);
  };
  return (saving = saving.then(run, run));
}

/** Give the chosen words a role or none, in place of any span that they touch. */
function mark(role) {
  const words = chosenWords();
  const [start, end] = [Number(words[0].dataset.start), Number(words.at(-1).dataset.end)];
  return save(choice.id, (row) => {
    const held = JSON.parse(row.dataset.spans);
    const others = held?.filter((span) => span.end <= start || span.start >= end) ?? null;
    return { spans: role ? [...(others ?? []), { start, end, role }] : others };
  });
}

function askRole() {
  const dialog = document.getElementById("role");
  dialog.querySelector("bdi").textContent = document.getElementById("chosen-words").textContent;
  dialog.querySelector("input").value = chosenWords()[0].closest("mark")?.dataset.role ?? "";
  dialog.showModal();
  dialog.querySelector("input").select();
}

function selectedPlaces(said) {
  const selection = getSelection();
  const isSelected = (word) => {
    const range = selection.getRangeAt(0);
    const text = word.firstChild;
    const touches = (range.startContainer === text && range.startOffset === text.length) || (range.endContainer === text && !range.endOffset);
    return range.intersectsNode(text) && !touches;
  };
  return selection.isCollapsed ? [] : wordsOf(said).flatMap((word, place) => (isSelected(word) ? [place] : []));
}

on("mouseup", "tr[data-annotation] td:first-child", (cell, event) => {
  const said = cell.querySelector(".markable");
  const clicked = event.target.closest("mark") ?? event.target.closest("[data-start]");
  let places = selectedPlaces(said);
  if (!places.length) places = wordsOf(said).flatMap((word, place) => (clicked?.contains(word) ? [place] : []));
  if (event.button || !places.length) return;
  getSelection().removeAllRanges();
  choose(said, places[0], places.at(-1));
  askRole();
});

on("keydown", ".markable", (said, event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const row = said.closest("tr");
  const own = choice?.id === said.id ? choice : null;
  const step = (right) => {
    const forward = right === said.matches(":dir(ltr)") ? 1 : -1;
    const focus = Math.max(0, Math.min(wordsOf(said).length - 1, own ? own.focus + forward : 0));
    choose(said, event.shiftKey && own ? own.anchor : focus, focus);
  };
  const action = {
    ArrowRight: () => step(true),
    ArrowLeft: () => step(false),
    ArrowDown: () => row.nextElementSibling?.querySelector(".markable").focus(),
    ArrowUp: () => row.previousElementSibling?.querySelector(".markable").focus(),
    Enter: () => own && askRole(),
    Delete: () => own && mark(null),
    Backspace: () => own && mark(null),
    a: () => row.querySelector('[data-dependent="false"]').click(),
    d: () => row.querySelector('[data-dependent="true"]').click(),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  return action();
});

on("submit", "#role form", (form, event) => {
  event.preventDefault();
  form.closest("dialog").close();
  const role = form.elements.role.value.trim();
  const { list } = form.elements.role;
  if (![...list.options].some(({ value }) => value === role)) list.append(new Option("", role));
  return mark(role);
});

on("click", "#unmark", (button) => {
  button.closest("dialog").close();
  return mark(null);
});

on("click", "[data-set-spans]", (button) => save(button.id, () => ({ spans: JSON.parse(button.dataset.setSpans) })));

on("click", "[data-dependent]", (button) => {
  const dependent = button.ariaPressed === "true" ? null : JSON.parse(button.dataset.dependent);
  return save(button.id, () => ({ dependent }));
});

document.addEventListener("refreshed", () => {
  const said = choice && document.getElementById(choice.id);
  if (said) choose(said, choice.anchor, choice.focus);
});
