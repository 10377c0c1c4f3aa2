// Fills in the parts of the overview that can take a while, one after the other.

import "./jobs.js";
import { element } from "./page.js";

async function fill(part) {
  const waiting = [...document.querySelectorAll(`[data-part="${part}"]`)];
  if (!waiting.length) return;
  const url = new URL(location);
  url.searchParams.set("part", part);
  const text = await fetch(url).then((response) => response.text()).catch(() => "");
  const fresh = new DOMParser().parseFromString(text, "text/html");
  for (const place of waiting) {
    const filled = fresh.getElementById(place.id);
    if (filled) place.replaceWith(filled);
    else place.replaceChildren(...failure(fresh.querySelector("main .narrow p")?.textContent));
    if (location.hash === `#${place.id}`) filled?.scrollIntoView();
  }
}

function failure(reason = "Sayso cannot be reached.") {
  return [
    element("p", { role: "alert" }, `This part could not be loaded. ${reason}`),
    element("div", {}, element("button", { onclick: fillAll }, "Try again")),
  ];
}

async function fillAll() {
  await fill("estimates");
  await fill("timeline");
}

document.addEventListener("refreshed", fillAll);
fillAll();
