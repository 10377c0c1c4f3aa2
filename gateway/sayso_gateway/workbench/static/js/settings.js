// Erasing a person, after a dry run of exactly the same request, and choosing an archive.

import { call } from "./api.js";
import "./jobs.js";
import { confirmed, counted, element, on, refresh, toast } from "./page.js";
import { restore } from "./restore.js";

const byId = (id) => document.getElementById(id);
const paragraph = (className, text) => element("p", { className, dir: "auto" }, text);

function amount({ utterances, other_turns, conversations }) {
  const calls = ` and ${counted(other_turns, "other turn")} in ${counted(conversations, "conversation")}`;
  return counted(utterances, "utterance") + (conversations ? calls : "");
}

function doubts({ unmatched, other_case }) {
  return [
    unmatched.length && `No utterance has the id ${unmatched.join(" or ")}.`,
    other_case && `Left alone, with the id in other capitals: ${counted(other_case, "row")}.`,
  ].filter(Boolean).map((text) => paragraph("notice warn", text));
}

function consequences({ examples, files, replaced, versions }, holdings) {
  const facts = [
    files && `${counted(files, "upload or download goes", "uploads and downloads go")} too.`,
    replaced.length && `Also taken out of names, notes, rules and tests: ${replaced.join("; ")}.`,
    ...versions.map((each) => `Version ${each.version} will still hold ${holdings[each.holds]}.`),
    !versions.length && "No model version has learned from them.",
  ];
  return [
    ...examples.map((text) => paragraph("quiet", `“${text}”`)),
    ...facts.filter(Boolean).map((text) => paragraph("", text)),
  ];
}

async function erase(button, url, request, outcome) {
  if (!(await confirmed(`Erase ${amount(outcome)}?`, "This cannot be undone."))) return;
  button.disabled = true;
  try {
    const done = await call("POST", url, request);
    await refresh();
    toast(`Erased ${amount(done)}.${done.job ? " The rest is being clustered again." : ""}`);
  } finally {
    button.disabled = false;
  }
}

let eraseFound = null;

on("submit", "#erasure", async (form, event) => {
  event.preventDefault();
  const typed = () => ({
    ids: byId("erasure-ids").value.split("\n").filter((id) => id.trim()),
    column: byId("erasure-column").value || null,
  });
  const [url, request] = [`${form.dataset.api}/erasures`, typed()];
  const outcome = await call("POST", `${url}?dry_run=true`, request);
  if (JSON.stringify(typed()) !== JSON.stringify(request)) return;
  if (!outcome.utterances && !outcome.other_turns) return byId("findings").replaceChildren(...doubts(outcome));
  eraseFound = (button) => erase(button, url, request, outcome);
  byId("findings").replaceChildren(
    element("p", {}, element("strong", {}, `This would erase ${amount(outcome)}.`)),
    ...consequences(outcome, JSON.parse(form.dataset.holdings)),
    ...doubts(outcome),
    element("div", { className: "actions" }, element("button", { id: "erase", className: "danger" }, "Erase for good")),
  );
});
on("input", "#erasure", () => byId("findings").replaceChildren());
on("click", "#erase", (button) => eraseFound(button));

on("click", "#choose-archive", () => byId("archive-file").click());
on("change", "#archive-file", (input) => {
  const [file] = input.files;
  input.value = ""; // or choosing the same file again would do nothing
  return file && restore(input.dataset.api, file);
});
