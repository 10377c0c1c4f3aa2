// Saving the metarules.

import { call } from "./api.js";
import { draftOf } from "./lists.js";
import { on, refresh, toast } from "./page.js";

on("click", "#save", async () => {
  const editor = document.getElementById("metarules");
  await call("PUT", `${editor.dataset.api}/metarules`, draftOf(editor));
  await refresh();
  toast("Saved. Grow trees with the matcher to use them.");
});
