// Shows the outbox's state in #saving and in any [data-saving], and lists what was refused.

import { counted, element } from "./page.js";

const list = element("ul", { className: "stack refusals" });
const dialog = element(
  "dialog",
  { id: "refused", ariaLabel: "Judgements that were not saved" },
  element("h2", {}, "Judgements that were not saved"),
  list,
  element("form", { method: "dialog", className: "actions" }, element("button", {}, "Close")),
);
document.body.append(dialog);

function button(label, className, run) {
  return element("button", { className, onclick: run }, label);
}

function progress(waiting, obstacle, fragile) {
  const judgements = counted(waiting, "judgement");
  if (obstacle === "signed-out") {
    const href = `/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`;
    return ["warn", element("a", { href }, "Sign in"), ` to save ${judgements}`];
  }
  if (!obstacle) return ["quiet", `Saving ${judgements}…`];
  return ["warn", `Offline: ${judgements} ${fragile ? "waiting. Keep this page open" : "kept in this browser"}`];
}

function state({ entries, obstacle, fragile }) {
  const refused = entries.filter(({ refusal }) => refusal).length;
  const waiting = entries.length - refused;
  const [tone, ...words] = waiting ? progress(waiting, obstacle, fragile) : [];
  if (!refused) return waiting ? [tone, ...words] : ["good", "All labels saved"];
  const review = button(`${counted(refused, "judgement")} not saved`, "link", () => dialog.showModal());
  return ["bad", review, " ", ...words];
}

function refusalItem(entry, { retry, forget }) {
  return element(
    "li",
    { className: "stack" },
    element("p", {}, element("bdi", {}, entry.note)),
    element("p", { className: "notice bad" }, element("bdi", {}, entry.refusal)),
    element(
      "div",
      { className: "actions" },
      button("Try again", "small", () => retry(entry)),
      button("Discard", "small danger", () => forget(entry)),
    ),
  );
}

export function showSaving(outbox) {
  for (const place of document.querySelectorAll("#saving, [data-saving]")) {
    const [tone, ...content] = state(outbox);
    const fresh = element("span", { className: `saving ${tone}` }, ...content);
    if (!fresh.isEqualNode(place.firstChild)) place.replaceChildren(fresh);
  }
  const items = outbox.entries.filter(({ refusal }) => refusal).map((each) => refusalItem(each, outbox));
  const keys = outbox.entries.flatMap(({ key, refusal }) => (refusal ? [key] : [])).join();
  if (keys !== list.dataset.keys) list.replaceChildren(...items);
  list.dataset.keys = keys;
  if (!items.length) dialog.close();
}
