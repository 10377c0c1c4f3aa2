// What the screens about model versions share.

import { call } from "./api.js";
import { followed } from "./forms.js";
import { refresh, toast } from "./page.js";

/** Behind a proxy, only the browser knows the address by which Sayso is reached. */
function showOrigin() {
  for (const each of document.querySelectorAll("[data-origin]")) each.textContent = location.origin;
}

/** Follow a training that was started elsewhere, or before a reload. */
async function followTraining(id) {
  try {
    const { version } = await followed(await call("GET", `/v1/jobs/${id}`));
    if (version) toast(`Version ${version} is ready.`);
  } catch (error) {
    toast(error.message, { tone: "bad" });
  }
  await refresh();
}

showOrigin();
document.addEventListener("refreshed", showOrigin);
const training = document.querySelector("[data-training]");
if (training) followTraining(training.dataset.training);
