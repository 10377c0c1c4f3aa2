// Labels on their way to the server. Each is stored before it is sent and removed once it is saved,
// so any of the user's pages, now or after a reload, can finish the job.
//
// An entry has a storage key of its own, since two tabs rewriting one list would lose entries. It
// also has an Idempotency-Key, so sending it twice does no harm.

import { ApiError, call, newKey, renewSession } from "./api.js";
import { showSaving } from "./saving.js";
import { counted, toast } from "./page.js";

const user = document.querySelector('meta[name="user"]').content;
const PREFIX = `sayso:outbox:${encodeURIComponent(user)}:`;
const PATIENCE_MS = 30_000;
const LONGEST_PAUSE_MS = 8000;
const TRIES_OF_A_FAULT = 4; // then a 500 counts as a refusal, and no longer holds up the rest

const unstored = new Map(); // what a full localStorage would not take
const knownProjects = new Set();
let obstacle = null; // "offline" or "signed-out"
let sending = false;
let failures = 0;
let timer;

/** All that is unsaved, oldest first. One that the server refused has a `refusal`. */
export function entries() {
  const names = Object.keys(localStorage).filter((name) => name.startsWith(PREFIX));
  const stored = names.map((name) => JSON.parse(localStorage.getItem(name))).filter(Boolean);
  const all = [...stored.filter(({ key }) => !unstored.has(key)), ...unstored.values()];
  return all.sort((one, other) => one.order - other.order);
}

/** Queue a POST of `body` to `url` in `project`, which is `{ api, created }`. `note` describes it. */
export function send({ project, url, body, note, undoes }) {
  const order = (entries().at(-1)?.order ?? 0) + 1;
  const entry = { key: newKey(), order, project, url, body, note, undoes };
  knownProjects.add(project.created);
  keep(entry);
  if (!obstacle) flush();
  return entry;
}

/** Queue the undoing of an entry, whether or not it has been sent yet. */
export function takeBack(entry) {
  if (entries().some(({ key, refusal }) => key === entry.key && refusal)) return forget(entry);
  send({ ...entry, note: `Undo: ${entry.note}`, undoes: entry.key });
}

function keep(entry) {
  try {
    localStorage.setItem(PREFIX + entry.key, JSON.stringify(entry));
    unstored.delete(entry.key);
  } catch {
    unstored.set(entry.key, entry);
  }
  changed();
}

function forget(entry) {
  localStorage.removeItem(PREFIX + entry.key);
  unstored.delete(entry.key);
  changed();
}

function retry(entry) {
  keep({ ...entry, refusal: undefined });
  flush();
}

function changed() {
  showSaving({ entries: entries(), obstacle, fragile: unstored.size > 0, retry, forget });
  document.dispatchEvent(new Event("outbox"));
}

async function ask(method, url, body, key) {
  const reply = await call(method, url, body, { key, signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!reply) throw new ApiError("Something other than Sayso answered.", 0);
  return reply;
}

async function deliver({ key, project, url, body, undoes }) {
  // Another home's stack may since have taken this address, with the same ids for other things.
  if (!knownProjects.has(project.created)) {
    const { created_at } = await ask("GET", project.api);
    if (Date.parse(created_at) !== Date.parse(project.created)) {
      throw new ApiError("It belongs to another project that was once at this address.", 409);
    }
    knownProjects.add(project.created);
  }
  // To undo a request, repeat it: the reply names the revision that it made.
  const { revision, effect } = await ask("POST", url, body, undoes ?? key);
  if (undoes && revision) await ask("POST", `${project.api}/changes/${revision}/undo`, { keep_later: true }, key);
  if (!undoes && effect?.kept) toast(`${counted(effect.kept, "utterance")} kept a label that was given one by one.`);
}

function isRefusal({ status }) {
  if (status === 500) return failures >= TRIES_OF_A_FAULT;
  return status >= 400 && status < 500 && ![401, 403, 408, 429].includes(status);
}

async function drain() {
  for (let entry; (entry = entries().find(({ refusal }) => !refusal)); ) {
    let refusal;
    try {
      await deliver(entry);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      refusal = error.message || `Sayso answered ${error.status}.`;
    }
    [obstacle, failures] = [null, 0];
    if (refusal) keep({ ...entry, refusal });
    else forget(entry);
  }
}

async function flush() {
  if (sending) return;
  sending = true;
  clearTimeout(timer);
  try {
    // Plain HTTP has no locks. Tabs may then send the same entry, but still each in order.
    await (navigator.locks?.request(PREFIX, drain) ?? drain());
    [obstacle, failures] = [null, 0];
  } catch (error) {
    const signedOut = error.status === 401 || (error.status === 403 && !(await renewSession()));
    obstacle = signedOut ? "signed-out" : "offline";
    timer = setTimeout(flush, Math.min(500 * 2 ** failures++, LONGEST_PAUSE_MS));
  }
  sending = false;
  changed();
  if (!obstacle && entries().some(({ refusal }) => !refusal)) flush();
}

if (user) {
  addEventListener("online", flush);
  addEventListener("focus", flush);
  addEventListener("storage", ({ key }) => {
    if (!key?.startsWith(PREFIX)) return;
    changed();
    if (!obstacle) flush(); // the tab that stored it may be closed before it is sent
  });
  addEventListener("beforeunload", (event) => unstored.size && event.preventDefault());
  changed();
  flush();
}
