// A labeller's queue. A few items are held ahead and answers go through the outbox, so the next
// text never waits for the network.

import { call } from "./api.js";
import { startChoice } from "./choose-type.js";
import { followChoice } from "./guide-panel.js";
import { entries, send } from "./outbox.js";
import { counted, on, toast } from "./page.js";

const AHEAD = 5;
const MOST_HELD = 50;
const RETRY_MS = 5000;

const queue = document.getElementById("queue");
const part = (name) => document.getElementById(`queue-${name}`);
const { api, created } = queue.dataset;
const start = JSON.parse(queue.dataset.queue);
const url = `${api}/queue/answers`;
const names = new Map([...queue.querySelectorAll("option")].map(({ value, text }) => [Number(value), text]));
const unsent = () => entries().filter((entry) => entry.url === url && !entry.refusal);

const done = start.recent.reverse(); // answered, the latest last
const answered = new Set([...done, ...unsent().map(({ body }) => body)].map(({ utterance }) => utterance));
let count = start.answered + answered.size - done.length;
let ahead = [];
let back = 0; // how many answers back the labeller has gone
let status = "Fetching…";
let shown, taking, again, timer;

function show() {
  const item = back ? done.at(-back) : ahead[0];
  part("count").textContent = `${counted(count, "answer")} from you`;
  part("text").textContent = item?.text ?? status;
  part("text").className = item ? "" : "quiet";
  part("question").hidden = !item;
  part("back").disabled = back === done.length;
  part("forward").hidden = part("earlier").hidden = !back;
  if (back) {
    const words = item.types?.map((id) => names.get(id) ?? "an earlier type").join(", ");
    part("earlier").lastChild.textContent = item.types ? words || "None of the types" : "Unsure";
  }
  if (item && item !== shown) startChoice(queue.querySelector(".type-choice"), item.types?.filter((id) => names.has(id)));
  shown = item;
  followChoice();
}

/** Renew the leases and top up. An item that has meanwhile gone to a colleague is dropped. */
async function take() {
  if (taking) return void (again = true);
  [taking, again] = [true, false];
  clearTimeout(timer);
  try {
    const limit = Math.min(AHEAD + unsent().length, MOST_HELD);
    const { guide, items } = await call("POST", `${api}/queue/take`, { limit });
    if (guide !== start.guide) return location.reload();
    const held = new Map(items.filter(({ utterance }) => !answered.has(utterance)).map((item) => [item.utterance, item]));
    if (!back && shown && shown === ahead[0] && !held.has(shown.utterance)) toast("That item has left your queue.");
    ahead = [...ahead.filter(({ utterance }) => held.delete(utterance)), ...held.values()];
    status = "Nothing is waiting for you. New items will appear here.";
  } catch (error) {
    if (error.status === undefined) throw error;
    status = error.message;
  }
  taking = false;
  show();
  if (again) take();
  else if (!ahead.length) timer = setTimeout(take, RETRY_MS);
}

/** `types` is null for "unsure". */
function answer(types) {
  const item = Object.assign(shown, { types });
  if (back) back -= 1;
  else {
    done.push(ahead.shift());
    answered.add(item.utterance);
    count += 1;
    status = "Fetching…";
  }
  const body = { utterance: item.utterance, guide: start.guide, ...(types ? { types } : { unsure: true }) };
  send({ project: { api, created }, url, body, note: `Queue: ${item.text.slice(0, 80)}` });
  show();
  take();
}

function move(steps) {
  back += steps;
  show();
}

on("chosen", "#queue", (_, { detail: types }) => answer(types));
on("click", "#queue-none", () => answer([]));
on("click", "#queue-unsure", () => answer(null));
on("click", "#queue-back", () => move(1));
on("click", "#queue-forward", () => move(-1));

// By the key's place, since Alt changes its letter on a Mac. A key that is held down acts once.
document.addEventListener("keydown", (event) => {
  if (!event.altKey || event.ctrlKey || document.querySelector("dialog[open]")) return;
  const button = [...queue.querySelectorAll("[data-alt]")].find(({ dataset }) => dataset.alt === event.code);
  if (!button?.checkVisibility()) return;
  event.preventDefault();
  if (!event.repeat) button.click();
});

addEventListener("focus", take);
show();
take();
