// Changing what is on the page. Text always goes in as text, never as markup.

/** `element("p", { className: "quiet" }, "some text")` */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function counted(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

/** Listen for an event on all elements that match, including those that `refresh` brings. */
export function on(type, selector, handle) {
  document.addEventListener(type, async (event) => {
    const target = event.target.closest?.(selector);
    if (!target) return;
    try {
      await handle(target, event);
    } catch (error) {
      if (error.status === undefined) throw error;
      toast(error.message, { tone: "bad" });
    }
  });
}

let latestRefresh = 0;

/** Draw part of the page again from the server, keeping the focus. A `url` becomes the address. */
export async function refresh({ url = location.href, part = "main" } = {}) {
  const turn = ++latestRefresh;
  const response = await fetch(url).catch(() => null);
  if (!response) return toast("Sayso cannot be reached, so this may be out of date.", { tone: "bad" });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (turn !== latestRefresh) return;
  if (!response.ok || response.redirected || !fresh.querySelector(part)) return location.assign(url);
  const focused = document.activeElement;
  document.querySelector(part).replaceChildren(...fresh.querySelector(part).childNodes);
  history.replaceState(null, "", url);
  if (!focused.isConnected) {
    const again = document.getElementById(focused.id) ?? document.querySelector("main");
    again.focus({ preventScroll: true });
  }
  document.dispatchEvent(new Event("refreshed"));
}

/** A passing message, perhaps with an `action` of `{ label, run }`. Errors stay until dismissed. */
export function toast(message, { tone = "", action, lasting = tone === "bad" } = {}) {
  const note = element("div", { className: `toast ${tone}` }, element("span", { dir: "auto" }, message));
  for (const each of [action, tone === "bad" && { label: "Dismiss", run() {} }].filter(Boolean)) {
    const button = element("button", { className: "small" }, each.label);
    Object.assign(button.dataset, each.key && { key: each.key, keyLabel: each.label });
    button.addEventListener("click", async () => {
      note.remove();
      await Promise.resolve(each.run()).catch((error) => toast(error.message, { tone: "bad" }));
    });
    note.append(button);
  }
  document.getElementById("toasts").prepend(note);
  if (!lasting) setTimeout(() => note.remove(), action ? 12000 : 5000);
  return note;
}

/** Ask before something large. */
export function confirmed(title, detail) {
  const dialog = document.getElementById("confirm");
  dialog.querySelector("h2").textContent = title;
  dialog.querySelector("p").textContent = detail;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}
