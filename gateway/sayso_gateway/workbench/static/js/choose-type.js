// Choosing an utterance's types by keyboard: type to narrow the list, move with the arrows, Enter.
// The choice leaves as a "chosen" event, whose detail is the types' ids: none if no type applies.

import { element, on } from "./page.js";

const everyOption = new WeakMap();

function partsOf(box) {
  const list = box.querySelector("select");
  if (!everyOption.has(list)) everyOption.set(list, [...list.options]);
  return { list, all: everyOption.get(list), filter: box.querySelector("input"), chosen: box.querySelector(".chosen") };
}

/** Nothing is chosen until something is typed, so that a stray Enter answers nothing. */
function narrow(box) {
  const { list, all, filter } = partsOf(box);
  const typed = filter.value.trim().toLowerCase();
  const name = (option) => option.text.toLowerCase();
  const fitting = all.filter((option) => typed.split(/\s+/).every((word) => name(option).includes(word)));
  const rank = (option) => (name(option) === typed) + name(option).startsWith(typed);
  list.replaceChildren(...fitting.sort((one, other) => rank(other) - rank(one)));
  list.selectedIndex = typed ? 0 : -1;
}

function addChip(box, id) {
  const { all, chosen } = partsOf(box);
  if ([...chosen.children].some((chip) => chip.value === id)) return;
  const { text } = all.find((option) => option.value === id);
  const look = { type: "button", className: "small", value: id, ariaLabel: `Remove ${text}` };
  chosen.append(element("button", look, element("bdi", {}, text), "×"));
}

/** Begin a new choice. Where types can apply together, it starts from `ids`. */
export function startChoice(box, ids = []) {
  const { filter, chosen } = partsOf(box);
  chosen.replaceChildren();
  if ("several" in chosen.dataset) for (const id of ids) addChip(box, String(id));
  filter.value = "";
  narrow(box);
  filter.focus();
}

function choose(box, { finish }) {
  const { list, filter, chosen } = partsOf(box);
  const [option] = list.selectedOptions;
  const held = [...chosen.children].map((chip) => chip.value);
  if (!option && (!held.length || filter.value.trim())) return filter.focus();
  const ids = option?.value === "" ? [] : [...new Set([...held, option?.value].filter(Boolean))];
  if (option?.value && "several" in chosen.dataset && !finish) return startChoice(box, ids);
  box.dispatchEvent(new CustomEvent("chosen", { bubbles: true, detail: ids.map(Number) }));
}

on("input", ".type-choice input", (filter) => narrow(filter.closest(".type-choice")));
on("dblclick", ".type-choice option", (option) => choose(option.closest(".type-choice"), { finish: false }));
on("click", "[data-choose]", () => choose(document.querySelector(".type-choice"), { finish: true }));

on("click", ".type-choice .chosen button", (chip) => {
  partsOf(chip.closest(".type-choice")).filter.focus();
  chip.remove();
});

on("keydown", ".type-choice :is(input, select)", (field, event) => {
  const box = field.closest(".type-choice");
  const { list } = partsOf(box);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing || event.altKey || !(step || event.key === "Enter")) return;
  event.preventDefault();
  if (step) list.selectedIndex = Math.max(0, Math.min(list.length - 1, list.selectedIndex + step));
  else choose(box, { finish: false });
});
