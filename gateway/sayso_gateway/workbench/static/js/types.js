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
