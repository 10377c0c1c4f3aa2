// Sends a dropped or chosen file, and opens its preview.

import { ApiError, call } from "./api.js";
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
    sending.onerror = () => reject(new ApiError("The file could not be sent. Check the connection, and that it is not a folder.", 0));
    sending.onload = ({ target: { status, statusText, response } }) =>
      status === 201 ? resolve(response) : reject(new ApiError(response?.detail ?? statusText, status));
    sending.send(file);
  });
}

function showSending(isSending) {
  zone().querySelector("[data-sending]").hidden = !isSending;
  document.getElementById("choose-file").hidden = isSending;
  document.getElementById(isSending ? "stop-upload" : "choose-file").focus();
}

async function take([file, ...others]) {
  if (!file || sending) return;
  if (others.length) throw new ApiError("Add one file at a time, so that you can check each.", 422);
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
  if (upload) location.assign(`${api.slice("/v1".length)}/data?upload=${upload.id}`);
}

on("click", "#choose-file", () => document.getElementById("file").click());
on("click", "#stop-upload", () => sending?.abort());
on("change", "#file", (input) => {
  const files = [...input.files];
  input.value = ""; // or choosing the same file again would do nothing
  return take(files);
});

on("dragover", "html", (_, event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  zone()?.classList.add("over");
});
on("dragleave", "html", () => zone()?.classList.remove("over"));
on("drop", "html", (_, event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  zone()?.classList.remove("over");
  return zone() && take([...event.dataTransfer.files]);
});
