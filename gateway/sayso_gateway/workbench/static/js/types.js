// The list of types, filtered as one types.

import { on, refresh } from "./page.js";

const PAUSE_MS = 150;
let timer;

on("input", "#filter", (field) => {
  const url = new URL(location);
  url.searchParams.set("q", field.value);
  url.searchParams.delete("from");
  clearTimeout(timer);
  timer = setTimeout(() => refresh({ url: url.href, part: "#types" }), PAUSE_MS);
});

const current = document.querySelector("#types [aria-current]");
const tree = current?.closest(".type-tree");
tree?.scrollTo(0, current.getBoundingClientRect().top - tree.getBoundingClientRect().top - tree.clientHeight / 2);
