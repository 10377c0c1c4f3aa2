// A viewer's page. The gateway refuses their changes anyway; this spares them the trying.

function disableChanges() {
  for (const form of document.querySelectorAll("[data-read-only] main form[data-call]:not([data-reads])")) {
    for (const field of form.elements) field.disabled ||= !field.matches("[data-close]");
  }
}

disableChanges();
document.addEventListener("refreshed", disableChanges);
