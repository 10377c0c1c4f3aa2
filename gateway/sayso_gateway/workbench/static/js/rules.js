// Trying draft rules as they are typed, previewing their families, and applying them.

import { call } from "./api.js";
import { followed } from "./forms.js";
import { addRow, draftOf, listOf, markEdited } from "./lists.js";
import { counted, element, on, refresh, toast } from "./page.js";

const PAUSE_MS = 250;
const MOST_SENTENCES = 10;

const byId = (id) => document.getElementById(id);
const api = byId("rules").dataset.api;
const badge = (text, tone = "") => element("bdi", { className: `badge ${tone}` }, text);
let pause, trying, previewed;

function analysisView(analysis, number, all) {
  const twin = all.findIndex((other) => other.family_key === analysis.family_key);
  const line = (name, ...values) => [element("dt", {}, name), element("dd", {}, ...values)];
  const entities = analysis.entities.map(({ kind, value }) => badge(`${kind}: ${value}`, "accent"));
  return element(
    "dl",
    { className: "analysis" },
    ...line("Read as", element("bdi", {}, analysis.tokens.map((token) => token.text).join(" "))),
    ...(entities.length ? line("Entities", ...entities) : []),
    ...line("Terms", ...analysis.terms.map((term) => badge(term))),
    ...(number ? line("Family", twin < number ? badge(`a clone of sentence ${twin + 1}`, "good") : "a new one") : []),
  );
}

/** Put the caret at a line and column, which counts code points, of a grammar. */
function showPlace(name, line, column) {
  const grammar = [...document.querySelectorAll(".grammar")].find((each) => each.querySelector("input").value === name);
  if (!grammar) return;
  grammar.open = grammar.closest("[data-field]").open = true;
  const source = grammar.querySelector("textarea");
  const lines = source.value.split("\n").slice(0, line);
  lines.push([...lines.pop()].slice(0, column - 1).join(""));
  const at = lines.join("\n").length;
  source.focus();
  source.setSelectionRange(at, at + 1);
}

function errorView({ message }) {
  const notice = element("p", { className: "notice bad" }, element("bdi", {}, message));
  const [, name, line, column] = message.match(/Grammar '(.+?)', line (\d+), column (\d+)/) ?? [];
  if (!name) return [notice];
  const onclick = () => showPlace(name, Number(line), Number(column));
  return [notice, element("button", { className: "small", onclick }, "Show me the place")];
}

/** With no sentence, this still checks the rules. */
async function tryDraft() {
  trying?.abort();
  const { signal } = (trying = new AbortController());
  const texts = byId("try").value.split("\n").filter((text) => text.trim()).slice(0, MOST_SENTENCES);
  try {
    const { items } = await call("POST", `${api}/analyze`, { texts, rules: draftOf(byId("rules")) }, { signal });
    byId("tried").replaceChildren(...items.map(analysisView));
  } catch (error) {
    if (!signal.aborted) byId("tried").replaceChildren(...errorView(error));
  }
}

function trySoon() {
  clearTimeout(pause);
  pause = setTimeout(tryDraft, PAUSE_MS);
}

function groupsView(title, groups, total) {
  if (!total) return [];
  const part = ({ text, count }) =>
    element("li", {}, element("bdi", { className: "clamp" }, text), element("span", { className: "quiet figure" }, count.toLocaleString("en")));
  const more = ({ size, parts }) => (size > parts.length ? [element("li", { className: "quiet" }, `and ${size - parts.length} more`)] : []);
  return [
    element("h3", {}, total > groups.length ? `${title}: the largest ${groups.length}` : title),
    ...groups.map((group) => element("ul", { className: "regrouped" }, ...group.parts.map(part), ...more(group))),
  ];
}

/** Each line is one value, which its other names share. */
function grammarOf(list) {
  const quoted = (phrase) => `"${phrase.replaceAll('"', " ")}"`;
  const things = list.split("\n").map(listOf).filter((names) => names.length);
  const choices = things.map((names) => `(${names.map(quoted).join(" | ")}) {${names[0].replace(/[{}@=;"]/g, " ")}}`);
  return `#ABNF 1.0;\nroot $phrase;\n\n$phrase = ${choices.join("\n  | ")};\n`;
}

if (byId("try").value) trySoon();
on("input", "#try", trySoon);
on("edited", "#rules", () => {
  byId("review").disabled = byId("discard").hidden = false;
  trySoon();
});

on("submit", "#new-grammar form", (form, event) => {
  event.preventDefault();
  form.closest("dialog").close();
  const section = document.querySelector('[data-field="grammars"]');
  const grammar = Object.assign(addRow(section), { open: true });
  grammar.querySelector("bdi").textContent = grammar.querySelector("input").value = form.elements.kind.value;
  grammar.querySelector("textarea").value = grammarOf(form.elements.phrases.value);
  form.reset();
  markEdited(section);
});

on("click", "#discard", () => (byId("unsaved").hidden = true));

on("click", "#review", async () => {
  const rules = draftOf(byId("rules"));
  const { preview } = await followed(await call("POST", `${api}/rules/preview`, { rules }));
  const { families_before, families_after, merging, splitting, merges, splits } = preview;
  const families = (number) => counted(number, "family", "families");
  previewed = rules;
  byId("preview-summary").textContent =
    merging || splitting
      ? `${families(families_before)} would become ${families(families_after)}, by ${counted(merging, "merge")} and ${counted(splitting, "split")}. No label is lost.`
      : "No family would merge or split.";
  byId("preview-groups").replaceChildren(...groupsView("Would merge", merges, merging), ...groupsView("Would split", splits, splitting));
  byId("preview-groups").hidden = !merging && !splitting;
  byId("preview").showModal();
});

on("click", "#apply", async () => {
  byId("preview").close();
  const job = await call("PUT", `${api}/rules`, { rules: previewed, replaces: Number(byId("rules").dataset.replaces) });
  const sentences = byId("try").value;
  await refresh({ url: location.pathname }); // they are saved, whatever becomes of the job
  byId("try").value = sentences;
  trySoon();
  await followed(job);
  toast("The rules are applied, and the families are up to date.");
});
