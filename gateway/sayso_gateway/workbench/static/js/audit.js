// Answering an audit, one text at a time. Answers go through the outbox, so none waits or is lost.

import { startChoice } from "./choose-type.js";
import { entries, send } from "./outbox.js";
import { on } from "./page.js";

const audit = document.getElementById("audit");
const { api, created, answers: url } = audit.dataset;
const progress = audit.querySelector("progress");
const back = document.getElementById("audit-back");

const unsent = entries().filter((entry) => entry.url === url && !entry.refusal);
const answered = new Set(unsent.map((entry) => entry.body.answers[0].utterance));
const waiting = JSON.parse(audit.dataset.waiting).filter(({ utterance }) => !answered.has(utterance));
let at = 0;

function show() {
  const item = waiting[at];
  progress.value = progress.max - waiting.length + at;
  document.getElementById("audit-count").textContent = `${progress.value} of ${progress.max} answered`;
  document.getElementById("audit-text").textContent = item?.text ?? "Every text is answered.";
  document.getElementById("audit-question").hidden = !item;
  back.disabled = !at;
  if (item) startChoice(audit.querySelector(".type-choice"), item.types);
  else document.getElementById("audit-score").focus();
}

on("chosen", "#audit", (_, { detail: types }) => {
  const item = Object.assign(waiting[at++], { types });
  const body = { answers: [{ utterance: item.utterance, types }] };
  send({ project: { api, created }, url, body, note: `Audit: ${item.text.slice(0, 80)}` });
  show();
});

back.addEventListener("click", () => {
  at -= 1;
  show();
});

document.addEventListener("keydown", (event) => {
  if (event.altKey && event.key === "ArrowUp") back.click();
});

// The score should count the answers that are still on their way.
on("click", "#audit-score", (link, event) => {
  const saved = () => !entries().some((entry) => entry.url === url && !entry.refusal);
  if (saved()) return;
  event.preventDefault();
  link.textContent = "Saving the answers…";
  document.addEventListener("outbox", () => saved() && location.assign(link.href));
});

show();
