// Walking a tree by mouse or keyboard, as the ARIA tree pattern has it.

import { on, refresh } from "./page.js";

const ITEM = '[role="treeitem"]';

const parentOf = (item) => item.parentElement.closest(ITEM);
const isOpen = (item) => item.ariaExpanded === "true";
const childrenOf = (item) => item.lastElementChild;
const lastShown = (item) => (isOpen(item) ? lastShown(childrenOf(item).lastElementChild) : item);
const nextAfter = (item) => item && (item.nextElementSibling ?? nextAfter(parentOf(item)));

function makeCurrent(item) {
  for (const other of document.querySelectorAll(`${ITEM}[tabindex="0"]`)) other.tabIndex = -1;
  item.tabIndex = 0;
}

function moveTo(item) {
  if (!item) return;
  makeCurrent(item);
  item.focus({ preventScroll: true });
  item.firstElementChild.scrollIntoView({ block: "nearest" });
}

async function activate(item) {
  if (item.ariaExpanded) return (item.ariaExpanded = String(!isOpen(item)));
  const tree = item.closest(".tree");
  tree.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  item.ariaSelected = "true";
  const rule = document.getElementById("rule");
  rule.ariaBusy = "true";
  await refresh({ url: `${tree.dataset.place}&leaf=${item.dataset.leaf}`, part: "#rule" });
  rule.ariaBusy = null;
}

const KEYS = {
  ArrowDown: (item) => moveTo(isOpen(item) ? childrenOf(item).firstElementChild : nextAfter(item)),
  ArrowUp: (item) => moveTo(item.previousElementSibling ? lastShown(item.previousElementSibling) : parentOf(item)),
  ArrowRight: (item) => (isOpen(item) ? KEYS.ArrowDown(item) : activate(item)),
  ArrowLeft: (item) => (isOpen(item) ? activate(item) : moveTo(parentOf(item))),
  Home: (item) => moveTo(item.closest(".tree").firstElementChild),
  End: (item) => moveTo(lastShown(item.closest(".tree").lastElementChild)),
  Enter: activate,
  " ": activate,
};

on("keydown", ITEM, (item, event) => {
  if (!KEYS[event.key] || event.altKey) return;
  event.preventDefault();
  return KEYS[event.key](item);
});

on("click", `${ITEM} > div`, (row) => {
  moveTo(row.parentElement);
  return activate(row.parentElement);
});

on("click", "[data-expand]", (button) => {
  for (const item of document.querySelectorAll(".tree [aria-expanded]")) item.ariaExpanded = button.dataset.expand;
  makeCurrent(document.querySelector(ITEM));
});

const chosen = document.querySelector(".tree [aria-selected]");
if (chosen) {
  for (let item = parentOf(chosen); item; item = parentOf(item)) item.ariaExpanded = "true";
  makeCurrent(chosen);
  const tree = chosen.closest(".tree");
  tree.scrollTop = chosen.getBoundingClientRect().top - tree.getBoundingClientRect().top - tree.clientHeight / 2;
}
