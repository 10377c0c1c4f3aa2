// Judging candidates. A key changes only the batch and the outbox; the network catches up.

import { call } from "./api.js";
import { BATCH_SIZE, Batches } from "./batches.js";
import { shortcut } from "./keys.js";
import { entries, send, takeBack } from "./outbox.js";
import { counted, on } from "./page.js";

const RESERVE = 10 * BATCH_SIZE; // what can still be judged once the connection has dropped
const MAX_PAGE = 1000;
const PATIENCE_MS = 60_000;
const RETRY_MS = 3000;

const byId = (id) => document.getElementById(id);
const { api, here, created, type, name } = byId("grow").dataset;
const labelsUrl = `${api}/types/${type}/labels`;
const batches = new Batches();

let drawn; // the rows that the table holds
let fetching = false;
let outdated = false;
let switched = false; // the strategy has changed, and nothing was judged since
let trouble = "";
let unsaved = [];

function judge(rows, verdict) {
  rows = rows.filter((row) => row && row.verdict !== verdict && !(verdict === "skip" && row.verdict));
  if (!rows.length) return;
  const note = `${verdict === "accept" ? "Yes" : "No"} for ${name}:\n${rows.map((row) => row.text.slice(0, 200)).join("\n")}`;
  const body = { [verdict]: rows.map((row) => row.family) };
  const receipt = verdict !== "skip" && send({ project: { api, created }, url: labelsUrl, body, note });
  batches.judge(rows, verdict, receipt);
  switched = false;
  if (verdict === "skip") refill();
  draw({ focus: true });
}

function undo() {
  const receipt = batches.undo();
  if (receipt) takeBack(receipt);
  switched = false;
  draw({ focus: true });
}

/** Fetch a new ranking. Calls made meanwhile come to one more fetch. */
async function refill() {
  outdated = true;
  if (fetching) return;
  fetching = true;
  while (outdated) {
    outdated = false;
    await fetchRanking().catch((error) => {
      const refused = error.status >= 400 && error.status < 500;
      trouble = refused ? error.message : "More candidates will come when Sayso can be reached.";
      if (error.status !== 404) setTimeout(() => trouble && refill(), RETRY_MS);
    });
    fetching = outdated;
    draw();
  }
}

async function fetchRanking() {
  const asked = method();
  const limit = Math.min(RESERVE + batches.passedOver + unsaved.length, MAX_PAGE);
  const url = `${api}/types/${type}/candidates?${asked}&limit=${limit}`;
  const reply = await call("GET", url, undefined, { signal: AbortSignal.timeout(PATIENCE_MS) });
  trouble = "";
  if (asked !== method()) return;
  if (switched) batches.dropOpen();
  switched = false;
  batches.restock(reply.items);
  drawCoverage(reply.coverage);
}

function method() {
  return new URLSearchParams(new FormData(byId("method"))).toString();
}

function followOutbox() {
  const before = unsaved.length;
  const waiting = entries().filter(({ url, refusal }) => url === labelsUrl && !refusal);
  unsaved = waiting.flatMap(({ body }) => body.accept ?? body.reject);
  batches.exclude(unsaved);
  if (unsaved.length < before) refill();
}

function newRow(candidate) {
  const row = byId("candidate").content.firstElementChild.cloneNode(true);
  row.querySelector("bdi").textContent = candidate.text;
  const clones = row.querySelector("a");
  clones.textContent = candidate.count.toLocaleString("en");
  clones.ariaLabel = `Open ${counted(candidate.count, "utterance")}`;
  clones.href = `${here}/explore?family=${candidate.family}`;
  const chance = row.querySelector(".badge");
  chance.textContent = candidate.probability === null ? "Similar" : `${Math.round(100 * candidate.probability)}%`;
  chance.classList.toggle("accent", candidate.likely);
  return row;
}

function draw({ focus = false } = {}) {
  const [{ rows, open }, table] = [batches, byId("candidates")];
  if (drawn !== rows) table.replaceChildren(...rows.map(newRow));
  drawn = rows;
  rows.forEach(({ verdict = "" }, index) => {
    const row = table.rows[index];
    row.dataset.verdict = verdict;
    row.ariaCurrent = index === batches.cursor ? "true" : null;
    for (const button of row.querySelectorAll("button")) button.ariaPressed = button.value === verdict;
  });
  if (focus) table.rows[batches.cursor]?.focus();
  for (const button of document.querySelectorAll("[data-rest]")) button.disabled = !open.length;
  byId("undo").disabled = !batches.canUndo;
  byId("best-of-the-rest").hidden = !rows.length || rows.some((row) => row.likely || row.probability === null);
  byId("waiting").hidden = rows.length > 0 && !trouble;
  byId("waiting").textContent = trouble || (fetching ? "Finding candidates…" : "Nothing is left to judge for this type.");
}

function drawCoverage({ labelled, labelled_share: share, unfound, dry }) {
  const figure = (number) => Math.round(number).toLocaleString("en");
  byId("found").textContent = figure(labelled);
  byId("share").textContent = `${(100 * share).toFixed(1)}% of all utterances`;
  byId("remaining").textContent = unfound ? `about ${figure(unfound.expected)}` : "not known";
  byId("interval").textContent = unfound
    ? `${figure(unfound.low)} to ${figure(unfound.high)}, with 90% confidence`
    : "Accept a first example to get an estimate.";
  const [estimate, found] = byId("progress").querySelectorAll("rect");
  estimate.setAttribute("width", unfound ? "100%" : "0");
  found.setAttribute("width", `${(100 * labelled) / (labelled + (unfound?.expected ?? 0) || 1)}%`);
  byId("dry").hidden = !dry;
}

function move(step) {
  batches.move(step);
  draw({ focus: true });
}

// A held key must not judge rows that nobody has read.
const judging = (verdict) => (event) => event.repeat || judge([batches.rows[batches.cursor]], verdict);
shortcut("y", "Yes: it is of this type", judging("accept"));
shortcut("n", "No: it is not", judging("reject"));
shortcut("s", "Skip it for now", judging("skip"));
shortcut("a", "Yes to the rest of the batch", (event) => event.repeat || judge(batches.open, "accept"));
shortcut("r", "No to the rest of the batch", (event) => event.repeat || judge(batches.open, "reject"));
for (const key of ["j", "ArrowDown"]) shortcut(key, "Next candidate", () => move(1));
for (const key of ["k", "ArrowUp"]) shortcut(key, "Previous candidate", () => move(-1));
document.querySelectorAll("#method > label").forEach((choice, index) => {
  shortcut(`${index + 1}`, choice.querySelector("span").textContent, () => choice.click());
});

// Nor must the second half of a double click, which lands on the next batch.
on("click", "[data-rest]", (button, event) => event.detail > 1 || judge(batches.open, button.value));
on("click", "#candidates tr", (row, event) => {
  if (event.detail > 1) return;
  batches.cursor = row.sectionRowIndex;
  if (event.target.value) judge([batches.rows[batches.cursor]], event.target.value);
  else draw();
});
on("click", "#undo", undo);
on("change", "#method", () => {
  history.replaceState(null, "", `?${method()}`);
  switched = true;
  refill();
});
document.addEventListener("outbox", followOutbox);
addEventListener("online", refill);
followOutbox();
refill();
