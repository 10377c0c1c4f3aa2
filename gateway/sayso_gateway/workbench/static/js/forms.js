// Forms that call the API, so that most screens need no script of their own.
//
//   <form data-call="POST /v1/...">    sends the named fields as JSON, and waits for any job
//     data-body='{"a": 1}'             fixed fields, which the named ones add to
//     data-confirm="Merge them?"       asks first, with any data-detail
//     data-count                       and with the counts of a dry run
//     data-done="Saved."               says so afterwards; a change says what it did, with Undo
//     data-then="/path/{id}"           goes there, with fields of the reply; else redraws the page
//     data-show="?a=1"                 redraws it with this address
//     data-reveal="token"              shows that field of the reply, with any data-detail
//   <input data-json>                  a value that is JSON, such as a number or null
//   <input name="a[]">                 one of a list

import { call, finished, newKey } from "./api.js";
import { confirmed, counted, element, on, refresh, toast } from "./page.js";

function bodyOf(form) {
  const body = JSON.parse(form.dataset.body ?? "{}");
  for (const field of form.elements) {
    const unchosen = field.matches('[type="radio"], [type="checkbox"][name$="[]"]') && !field.checked;
    if (!field.name || field.disabled || unchosen) continue;
    const value = "json" in field.dataset ? JSON.parse(field.value || "null") : field.value;
    if (field.name.endsWith("[]")) (body[field.name.slice(0, -2)] ??= []).push(value);
    else body[field.name] = field.type === "checkbox" ? field.checked : value;
  }
  return Object.keys(body).length ? body : undefined;
}

function describeEffect(effect) {
  const parts = [
    effect.types && counted(effect.types, "type"),
    effect.utterances && `the labels of ${counted(effect.utterances, "utterance")}`,
  ].filter(Boolean);
  const kept = effect.kept ? ` ${counted(effect.kept, "closer judgement")} will stay.` : "";
  return `This changes ${parts.join(" and ") || "nothing"}.${kept} It can be undone.`;
}

/** Wait for a job, showing its progress and a way to cancel it. */
export async function followed(job) {
  const cancel = { label: "Cancel", run: () => call("POST", `/v1/jobs/${job.id}/cancel`) };
  const note = toast("Starting…", { action: cancel, lasting: true });
  const meter = note.appendChild(element("progress", { ariaLabel: "Progress" }));
  try {
    return await finished(job, (progress) => {
      if (progress) note.firstChild.textContent = `${progress.stage}…`;
      if (progress?.total) meter.value = progress.done / progress.total;
      else meter.removeAttribute("value");
    });
  } finally {
    note.remove();
  }
}

/** Say what a change did, and offer to undo it. `url` is any of the project's API paths. */
export function announce(change, url) {
  if (!change.revision) return toast(change.effect.kept ? "Closer judgements were kept, so nothing changed." : "Nothing had to change.");
  const undo = `${url.match(/^\/v1\/projects\/\d+/)[0]}/changes/${change.revision}/undo`;
  return toast(change.summary, { action: { label: "Undo", key: "z", run: () => undoChange(undo) } });
}

/** Undo a change, asking any `question` first. If later work overlaps it, offer to undo the rest. */
export async function undoChange(url, { question } = {}) {
  const count = async (body) => (await call("POST", `${url}?dry_run=true`, body)).effect;
  let body;
  try {
    const effect = await count();
    if (question && !(await confirmed(question, describeEffect(effect)))) return;
  } catch (error) {
    if (error.status !== 409) throw error;
    body = { keep_later: true };
    const rest = describeEffect({ ...(await count(body)), kept: 0 });
    const overlap = error.message.replace(/ Undo that first.*/, ""); // its advice is for programs
    if (!(await confirmed("Undo only the rest?", `${overlap}\n\nThe later work will stay. ${rest}`))) return;
  }
  const change = await call("POST", url, body, { key: newKey() });
  await refresh();
  announce(change, url);
}

async function agreed(form, method, url, body) {
  if (!("confirm" in form.dataset)) return true;
  if (!("count" in form.dataset)) return confirmed(form.dataset.confirm, form.dataset.detail ?? "");
  const preview = await call(method, `${url}${url.includes("?") ? "&" : "?"}dry_run=true`, body);
  return confirmed(form.dataset.confirm, describeEffect((preview.change ?? preview).effect));
}

function reveal(secret, advice) {
  const dialog = document.getElementById("secret");
  dialog.querySelector("p").textContent = advice;
  dialog.querySelector("pre").textContent = secret;
  dialog.addEventListener("close", () => dialog.querySelector("pre").replaceChildren(), { once: true });
  dialog.showModal();
}

async function submit(form) {
  const [method, url] = form.dataset.call.split(" ");
  const body = bodyOf(form);
  form.closest("dialog")?.close();
  if (!(await agreed(form, method, url, body))) return;
  let reply = await call(method, url, body, { key: newKey() });
  if (reply && "ended_at" in reply) reply = await followed(reply);
  if (form.dataset.then) {
    return location.assign(form.dataset.then.replace(/{(\w+)}/g, (_, field) => reply[field]));
  }
  await refresh({ url: form.dataset.show });
  if (form.dataset.reveal) return reveal(reply[form.dataset.reveal], form.dataset.detail);
  const change = reply?.change ?? reply;
  if (change?.effect) announce(change, url);
  else if (form.dataset.done) toast(form.dataset.done);
}

on("submit", "form[data-call]", async (form, event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    await submit(form);
  } finally {
    form.ariaBusy = null;
  }
});
