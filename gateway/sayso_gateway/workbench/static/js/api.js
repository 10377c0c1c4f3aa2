// The REST API, which is the only way that a page changes anything.

let csrf = document.querySelector('meta[name="csrf-token"]').content;

/** A refusal from the gateway or, with status 0, a lost connection. */
export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Make a call and return its JSON. `body` is JSON, or a Blob to upload. */
export async function call(method, url, body, { key, signal } = {}) {
  const headers = { "X-CSRF-Token": csrf };
  if (key) headers["Idempotency-Key"] = key;
  if (body !== undefined && !(body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  let response, text;
  try {
    response = await fetch(url, { method, headers, body, signal });
    text = await response.text();
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new ApiError("Sayso cannot be reached. Check the connection and try again.", 0);
  }
  const reply = text && response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : null;
  if (!response.ok) throw new ApiError(reply?.detail ?? response.statusText, response.status);
  return reply;
}

/** Join the session of a later sign-in, in another tab. False unless it is this page's user's. */
export async function renewSession() {
  const text = await fetch("/").then((response) => response.text()).catch(() => "");
  const fresh = new DOMParser().parseFromString(text, "text/html");
  const meta = (page, name) => page.querySelector(`meta[name="${name}"]`)?.content;
  const same = meta(fresh, "user") === meta(document, "user");
  if (same) csrf = meta(fresh, "csrf-token");
  return same;
}

/** A key for one change. `crypto.randomUUID` is missing on plain HTTP. */
export function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** Wait for a job, through any outage, and return its result. */
export async function finished(job, onProgress = () => {}) {
  while (!job.ended_at) {
    onProgress(job.progress);
    try {
      job = await call("GET", `/v1/jobs/${job.id}?wait=0.5`);
    } catch (error) {
      if (error.status && error.status < 500 && error.status !== 429) throw error;
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
  if (job.error) throw new ApiError(job.error, job.error_status ?? 409);
  return job.result;
}
