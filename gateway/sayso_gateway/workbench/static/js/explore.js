// Sliding the granularity, choosing clusters and families, and making a type of them.

import { call, newKey } from "./api.js";
import { announce, followed } from "./forms.js";
import { counted, on, refresh, toast } from "./page.js";

const byId = (id) => document.getElementById(id);

let wanted = null; // where the slider was last put, until the page shows that cut

// Cut the tree at once, and again if the slider has moved meanwhile.
on("change", "#granularity", async (slider) => {
  const cutting = wanted !== null;
  wanted = slider.value;
  if (cutting) return;
  const { url, settings, show } = slider.dataset;
  const kept = { ...JSON.parse(settings), clusters: null };
  try {
    for (let done; done !== wanted; ) {
      done = wanted;
      const threshold = kept.method === "semantic" ? 2 ** done : Number(done);
      await followed(await call("POST", url, { ...kept, threshold: Number(done) ? threshold : null }));
      if (done !== wanted) continue;
      await refresh({ url: show });
      if (byId("granularity")) byId("granularity").value = wanted;
    }
  } finally {
    wanted = null;
  }
});

// The choice lives in the address, so it survives paging, a reload and a look at some clones.
on("change", "[data-choice]", (box) => {
  const url = new URL(location);
  const list = box.dataset.choice;
  url.searchParams.delete(list, box.value);
  if (box.checked !== (list === "stray")) url.searchParams.append(list, box.value);
  history.replaceState(null, "", url);
  showChoice();
});

function chosen(list) {
  return new URLSearchParams(location.search).getAll(list).map(Number);
}

function showChoice() {
  for (const link of document.querySelectorAll("#listing .pager a, #listing .tabs a")) {
    const url = new URL(link.href);
    for (const list of ["pick", "stray", "add"]) {
      url.searchParams.delete(list);
      for (const id of chosen(list)) url.searchParams.append(list, id);
    }
    link.href = url;
  }
  const [picked, strays, added] = ["pick", "stray", "add"].map((list) => chosen(list).length);
  if (byId("combine")) {
    byId("combine").disabled = !picked;
    byId("combine").textContent = `Make a type of ${picked ? counted(picked, "cluster") : "the ticked clusters"}`;
  }
  if (byId("exceptions")) {
    const families = (number, verb) => (number ? `${counted(number, "family", "families")} ${verb}. ` : "");
    byId("exceptions").textContent = families(strays, "left out") + families(added, "added");
  }
}

on("click", "#combine", () => location.assign(`?${chosen("pick").map((id) => `cluster=${id}`).join("&")}`));

function existingType() {
  const key = (name) => name.trim().normalize().toLowerCase();
  const wanted = key(byId("type-name").value);
  return [...byId("type-names").options].find((option) => key(option.value) === wanted);
}

function showTarget() {
  if (byId("make")) byId("make").textContent = existingType() ? "Add to this type and grow it" : "Create the type and grow it";
}

on("input", "#type-name", showTarget);

on("submit", "#make-type", async (form, event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  const { api, here, selection, matches } = form.dataset;
  if (matches === "0" && !chosen("add").length) return toast("Nothing matches exactly, so tick the families that belong.");
  const accept = { ...JSON.parse(selection), except_families: chosen("stray"), families: chosen("add") };
  const type = existingType()?.dataset.id;
  const url = type ? `${api}/types/${type}/labels` : `${api}/types`;
  const body = type ? { accept } : { accept, name: byId("type-name").value };
  form.ariaBusy = "true";
  const reply = await call("POST", url, body, { key: newKey() }).finally(() => (form.ariaBusy = null));
  const change = reply.change ?? reply;
  if (!change.revision) return announce(change, url);
  location.assign(`${here}/grow/${type ?? reply.id}?change=${change.revision}`);
});

async function awaitJob() {
  const id = byId("running")?.dataset.job;
  if (!id) return;
  await followed({ id }).catch((error) => toast(error.message, { tone: "bad" }));
  await refresh();
  if (byId("running")?.dataset.job !== id) await awaitJob();
}

function start() {
  showChoice();
  showTarget();
}

document.addEventListener("refreshed", start);
start();
awaitJob();
