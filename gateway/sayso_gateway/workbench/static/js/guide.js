// The Guide screen. Its forms call the API by themselves, but for the one whose address is chosen.

import "./jobs.js";
import "./types.js";
import { on } from "./page.js";

on("change", "#rival", ({ form, value }) => {
  form.dataset.call = form.dataset.call.replace(/\d*$/, value);
});
