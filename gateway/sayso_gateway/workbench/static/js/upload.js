// Sends a dropped or chosen file, and opens its preview.

import { ApiError, call } from "./api.js";
import { chosenFolder, droppedFolder } from "./folder.js";
import { on } from "./page.js";

const MAX_BYTES = 2 ** 30;
const zone = () => document.querySelector("[data-drop]");
let sending = null;

/** A project named after the file, with a number if that name is taken. */
async function newProject(file) {
  const stem = file.name.replace(/(\.\w{1,6})?(\.gz)?$/, "").replace(/\p{Cc}/gu, " ");
  const base = [...stem].slice(0, 180).join("").trim() || "Project";
  for (let copy = 1; ; copy++) {
    const name = copy > 1 ? `${base} (${copy})` : base;
    const taken = await call("GET", `/v1/projects?${new URLSearchParams({ name })}`);
    if (!taken.items.length) return `/v1/projects/${(await call("POST", "/v1/projects", { name })).id}`;
  }
}

/** Resolves to null if cancelled. `fetch` cannot report an upload's progress. */
function send(api, file, meter) {
  return new Promise((resolve, reject) => {
    sending.open("POST", `${api}/uploads?${new URLSearchParams({ name: file.name })}`);
    sending.setRequestHeader("X-CSRF-Token", document.querySelector('meta[name="csrf-token"]').content);
    sending.setRequestHeader("Content-Type", "application/octet-stream");
    sending.responseType = "json";
    sending.upload.onprogress = ({ loaded, total }) => total && (meter.value = loaded / total);
    sending.onabort = () => resolve(null);
    sending.onerror = () => reject(new ApiError("The file could not be sent. Check the connection.", 0));
    sending.onload = ({ target: { status, statusText, response } }) =>
      status === 201 ? resolve(response) : reject(new ApiError(response?.detail ?? statusText, status));
    sending.send(file);
  });
}

function showSending(isSending) {
  zone().querySelector("[data-sending]").hidden = !isSending;
  zone().querySelector("[data-choosing]").hidden = isSending;
  document.getElementById(isSending ? "stop-upload" : "choose-file").focus();
}

async function take([file, ...others]) {
  if (!file || sending) return;
  if (others.length) throw new ApiError("Add one file at a time, so that you can check each.", 422);
  if (file.name.endsWith(".sayso")) {
    const api = zone().dataset.drop || (await newProject(file));
    return (await import("./restore.js")).restore(api, file, { fresh: !zone().dataset.drop });
  }
  if (file.size > MAX_BYTES) throw new ApiError("The file is larger than 1 GiB. Split it or gzip it.", 413);
  const existing = zone().dataset.drop;
  let api, upload;
  sending = new XMLHttpRequest();
  showSending(true);
  try {
    api = existing || (await newProject(file));
    upload = await send(api, file, zone().querySelector("progress"));
  } finally {
    sending = null;
    showSending(false);
    if (api && !existing && !upload) await call("DELETE", api);
  }
  if (!upload) return;
  const screen = zone().closest("[data-import-to]") ? location.pathname : `${api.slice("/v1".length)}/data`;
  location.assign(`${screen}?upload=${upload.id}`);
}

on("click", "#choose-file", () => document.getElementById("file").click());
on("click", "#choose-folder", () => document.getElementById("folder").click());
on("click", "#stop-upload", () => sending?.abort());
on("change", "#file, #folder", async (input) => {
  const files = [...input.files];
  input.value = ""; // or choosing the same file again would do nothing
  return take(input.id === "folder" && files.length ? [await chosenFolder(files)] : files);
});

on("dragover", "html", (_, event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  zone()?.classList.add("over");
});
on("dragleave", "html", () => zone()?.classList.remove("over"));
on("drop", "html", async (_, event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  zone()?.classList.remove("over");
  if (!zone()) return;
  const [first, ...others] = event.dataTransfer.files;
  const entry = event.dataTransfer.items[0].webkitGetAsEntry();
  return take([entry?.isDirectory ? await droppedFolder(entry) : first, ...others]);
});
