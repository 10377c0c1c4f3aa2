// Sends an archive in parts, which keeps each request under the limit of an upload.

import { call } from "./api.js";
import { element, toast } from "./page.js";

const PART_BYTES = 64 * 2 ** 20;

/** Start restoring into an empty project, and show the job. A `fresh` one goes if that fails. */
export async function restore(api, file, { fresh = false } = {}) {
  const note = toast("Sending the archive…", { lasting: true });
  const meter = note.appendChild(element("progress", { ariaLabel: "Upload", value: 0 }));
  try {
    const uploads = [];
    for (let start = 0; start < file.size || !start; start += PART_BYTES) {
      uploads.push((await call("POST", `${api}/uploads?name=part.sayso`, file.slice(start, start + PART_BYTES))).id);
      meter.value = Math.min(1, (start + PART_BYTES) / (file.size || 1));
    }
    await call("POST", `${api}/restore`, { uploads });
    location.assign(`${api.slice("/v1".length)}/settings?restoring=true`);
  } catch (error) {
    if (fresh) await call("DELETE", api).catch(() => {});
    throw error;
  } finally {
    note.remove();
  }
}
