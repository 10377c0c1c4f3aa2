// Corrections to how an upload is read, and the import itself.
//
// Only what the analyst has changed is declared. A guess that was sent back as an option would
// stop being one: a list of the speakers in the first rows would shut out those who come later.

import { call } from "./api.js";
import { started } from "./jobs.js";
import { on, refresh } from "./page.js";

const COLUMNS = ["text_column", "label_column", "speaker_column", "conversation_column", "id_column", "customer"];
// The options that lose their meaning when another changes.
const DEPENDANTS = { speaker_column: ["customer"], format: COLUMNS, sheet: COLUMNS, header: COLUMNS, delimiter: COLUMNS };

let correcting = Promise.resolve();

function valuesOf(field) {
  if (field.matches("select")) return "unset" in field.selectedOptions[0].dataset ? [] : [field.value];
  const ticked = document.querySelectorAll('[data-option="customer"]:is(:checked, #other-customer)');
  return [...ticked].map((each) => each.value).filter((value) => value.trim());
}

async function correct(option, values) {
  const url = new URL(location);
  for (const name of [option, ...(DEPENDANTS[option] ?? [])]) url.searchParams.delete(name);
  for (const value of values) url.searchParams.append(option, value);
  await redraw(url);
}

async function redraw(url) {
  // The name and the language, which are not saved until the import, stay as they were typed.
  const typed = [...new FormData(document.getElementById("import"))];
  await refresh({ url });
  for (const [name, value] of typed) document.querySelector(`#import [name="${name}"]`).value = value;
}

on("change", "[data-option]", (field) => {
  const values = valuesOf(field);
  correcting = correcting.then(() => correct(field.dataset.option, values));
});

// Saved at once, so that the preview shows what would be stored.
on("change", "#mask-imports", ({ form, checked }) => {
  const saved = correcting.then(() => call("PATCH", form.dataset.api, { mask_imports: checked }));
  correcting = saved.catch(() => null).then(() => redraw(new URL(location)));
  return saved;
});

on("keydown", "#other-customer", (field, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault(); // it adds the value, and does not start the import
  field.blur();
});

on("submit", "#import", async (_, event) => {
  event.preventDefault();
  await correcting;
  const form = document.getElementById("import");
  if (!form || form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    const { api, upload } = form.dataset;
    const { name, language } = Object.fromEntries(new FormData(form));
    if (name) await call("PATCH", api, { name });
    if (language && language !== form.elements.language.dataset.current) await call("PUT", `${api}/language`, { language });
    const options = JSON.parse(document.getElementById("reading").dataset.options);
    // Another screen may show the preview, and carry on from the import in its own way.
    const elsewhere = form.closest("[data-import-to]")?.dataset.importTo;
    const files = { uploads: [Number(upload)], options };
    const job = await call("POST", elsewhere ?? `${api}/imports`, elsewhere ? files : { ...files, cluster: true });
    if (name) document.querySelector(".side .project bdi").textContent = name;
    // A project that masks drops the upload when the job ends, so there is no preview to return to.
    if (document.querySelector("#reading[data-masked]")) history.replaceState(null, "", location.pathname);
    await started(job, elsewhere ? location.pathname : `${api.slice("/v1".length)}/overview`);
  } finally {
    form.ariaBusy = null;
  }
});
