// Jobs that the server draws into the page, so that their progress outlives a reload.
//
//   <form data-start="/v1/...">        posts its fields to start one, and redraws the page
//   running() of parts.html            shows one; when it ends, the page is redrawn
//   <a data-result="JOB">              is then followed

import { call, finished } from "./api.js";
import { on, refresh } from "./page.js";

const following = new Set();

function show(id, progress) {
  const card = document.querySelector(`[data-job="${id}"]`);
  if (!card || !progress) return;
  const [done, total] = [progress.done, progress.total].map((count) => count?.toLocaleString("en"));
  const count = total ? ` ${done} of ${total}` : progress.done ? ` ${done}` : "";
  card.querySelector("[data-stage]").textContent = `${progress.stage}…${count}`;
  const meter = card.querySelector("progress");
  if (progress.total) meter.value = progress.done / progress.total;
  else meter.removeAttribute("value");
}

async function follow(id, then) {
  if (following.has(id)) return;
  following.add(id);
  // The redrawn page says why a job failed.
  const result = await finished({ id }, (progress) => show(id, progress)).catch(() => null);
  if (result && then) return location.assign(then);
  await refresh();
  document.querySelector(`[data-result="${id}"]`)?.click();
}

function followShown() {
  const card = document.querySelector("[data-job]");
  if (card) follow(card.dataset.job, card.dataset.then);
}

/** Show a job that has just started. It may end before the page is redrawn. */
export async function started(job, then) {
  await refresh();
  follow(String(job.id), then);
}

on("submit", "form[data-start]", async (form, event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    await started(await call("POST", form.dataset.start, Object.fromEntries(new FormData(form))));
  } finally {
    form.ariaBusy = null;
  }
});

on("click", "[data-cancel]", (button) => call("POST", `/v1/jobs/${button.dataset.cancel}/cancel`));

document.addEventListener("refreshed", followShown);
followShown();
