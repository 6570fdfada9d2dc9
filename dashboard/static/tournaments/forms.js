// What the host's and the entrant's forms share.

import { api } from "../api.js";

// Calls the API with the form's buttons off, and shows a refusal in the form. Resolves to the data, or null.
export async function send(form, method, path, body) {
  const alert = form.querySelector("[role=alert]");
  const buttons = form.querySelectorAll("button");
  for (const button of buttons) button.disabled = true;
  const { ok, data } = await api(method, path, body);
  for (const button of buttons) button.disabled = false;
  alert.hidden = ok;
  alert.textContent = ok ? "" : data.error;
  return ok ? data : null;
}

export function onSubmit(id, handle) {
  document.getElementById(id)?.addEventListener("submit", (event) => {
    event.preventDefault();
    handle(event.target, new FormData(event.target));
  });
}

export async function readProgram(file) {
  return { name: file.name.replace(/\.[^.]*$/, ""), source: await file.text() };
}
