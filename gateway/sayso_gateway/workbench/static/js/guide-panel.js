// The guide beside the queue. It shows the entry of the highlighted type, or else its opening.

import { element, on } from "./page.js";

const panel = document.getElementById("guide");
const fetched = new Map();
let wanted;

async function fetchEntry(type) {
  const response = await fetch(`${panel.dataset.url}&type=${type}`).catch(() => null);
  if (response?.ok && !response.redirected) {
    return new DOMParser().parseFromString(await response.text(), "text/html").body.firstElementChild;
  }
  fetched.delete(type);
  return element("p", { className: "quiet" }, "The guide cannot be reached just now.");
}

async function showEntry(type) {
  if (type === wanted && fetched.has(type)) return;
  wanted = type;
  if (!fetched.has(type)) fetched.set(type, fetchEntry(type));
  const entry = await fetched.get(type);
  if (type !== wanted) return;
  panel.replaceChildren(entry);
  panel.scrollTop = 0;
}

export function followChoice() {
  return showEntry(Number(document.querySelector(".type-choice select").value));
}

// After the choice's own handlers, which move the highlight.
for (const type of ["input", "keydown"]) on(type, ".type-choice", () => setTimeout(followChoice));

on("keydown", ".type-choice input", (_, event) => {
  const step = { PageDown: 1, PageUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  panel.scrollBy(0, 0.8 * step * panel.clientHeight);
});

on("click", '#guide a[href^="#type-"]', (link, event) => {
  event.preventDefault();
  return showEntry(Number(link.hash.replace("#type-", "")));
});
