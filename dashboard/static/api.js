// Calls the JSON API as the person whom this window is signed in as.

const TIMEOUT_MS = 20000;
const csrf = document.querySelector('meta[name="csrf-token"]').content;
const actingAs = new URLSearchParams(location.search).get("as");

// Resolves to {ok, status, data, waitMs} and never throws. Status 0 means that no answer came.
// `waitMs` is the least time before asking again.
// Whenever `ok` is false, `data.error` is a message fit to show.
export async function api(method, path, body) {
  const url = new URL(path, location.href);
  if (actingAs) url.searchParams.set("as", actingAs);
  try {
    const response = await fetch(url, {
      method,
      headers: { Accept: "application/json", "Content-Type": "application/json", "X-CSRFToken": csrf },
      body: body === undefined ? undefined : JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const { ok, status, headers } = response;
    return { ok, status, data: status === 204 ? null : await response.json(), waitMs: 1000 * headers.get("Retry-After") };
  } catch {
    return { ok: false, status: 0, data: { error: "Parley did not answer. Keep your text and try again." }, waitMs: 0 };
  }
}

// Builds an element. Strings among the children stay text.
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}
