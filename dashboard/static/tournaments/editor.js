// The entrant's editor: checks as they type, practises, saves, and always says which text is the entry.

import { api, element } from "../api.js";
import { onSubmit, readProgram, send } from "./forms.js";

const CHECK_AFTER_MS = 700;
const LOOK_MS = 250;
const EXCERPT = 60; // Characters on each side of a fault.

const form = document.getElementById("editor");
const { source, name, file } = form.elements;
const { api: base, slot, entrant } = form.dataset;
const entryUrl = `${base}/entries/${slot}`;
const draftKey = `parley draft ${entrant} ${slot}`;
let checking;

// Puts the element with this id, from the page at `url`, in place of ours.
async function swapIn(id, url) {
  const response = await fetch(url, { headers: { Accept: "text/html" } }).catch(() => null);
  const fresh = response?.ok && new DOMParser().parseFromString(await response.text(), "text/html").getElementById(id);
  if (!fresh) return null;
  document.getElementById(id).replaceWith(fresh);
  fresh.dispatchEvent(new Event("refreshed", { bubbles: true }));
  return fresh;
}

function noteDraft() {
  const saved = document.getElementById("entry-source")?.textContent === source.value;
  const named = document.getElementById("entry-name")?.textContent === name.value.trim();
  document.getElementById("unsaved").hidden = saved && named;
  if (saved) localStorage.removeItem(draftKey);
  else localStorage.setItem(draftKey, source.value);
}

function showRemark({ line, column, message, fatal }) {
  const lines = source.value.split("\n");
  const letters = [...(lines[line - 1] ?? "")];
  const before = letters.slice(0, column - 1).join("");
  const offset = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, before.length);
  const place = element("button", { type: "button", className: "quiet" }, `Line ${line}, column ${column}`);
  place.onclick = () => {
    source.focus();
    source.setSelectionRange(offset, offset + 1);
  };
  const marked = element("mark", {}, letters[column - 1] ?? " ");
  const excerpt = element("pre", {}, before.slice(-EXCERPT), marked, letters.slice(column, column + EXCERPT).join(""));
  return element("div", { className: `notice remark ${fatal ? "error" : "warning"}` }, place, message, excerpt);
}

// Resolves to false if the text is known to be unreadable.
async function check() {
  clearTimeout(checking);
  const text = source.value;
  const { ok, data } = await api("POST", `${base}/checks`, { source: text });
  if (!ok || text !== source.value) return true;
  const readable = !data.remarks.some((remark) => remark.fatal);
  source.setAttribute("aria-invalid", !readable);
  document.getElementById("remarks").replaceChildren(...data.remarks.map(showRemark));
  return readable;
}

function edited() {
  noteDraft();
  clearTimeout(checking);
  checking = setTimeout(check, CHECK_AFTER_MS);
}

async function changeEntry(method, body) {
  if (!(await send(form, method, entryUrl, body))) return;
  if (!(await swapIn("entry", location.href))) location.reload();
  noteDraft();
}

async function practise() {
  const trial = (await check()) && (await send(form, "POST", `${base}/practice`, { source: source.value }));
  if (!trial) return;
  const url = `${location.pathname}/practice/${trial.id}?as=${entrant}`;
  form.dataset.trial = trial.id;
  while (form.dataset.trial === trial.id) {
    const shown = await swapIn("practice", url);
    if (shown && !shown.dataset.live) return shown.scrollIntoView({ block: "nearest" });
    shown?.removeAttribute("data-live"); // It is not part of this page, so page.js must not look for it here.
    await new Promise((resolve) => setTimeout(resolve, shown ? LOOK_MS : 8 * LOOK_MS));
  }
}

onSubmit("editor", async () => {
  if (await check()) changeEntry("PUT", { name: name.value, source: source.value });
});
document.getElementById("practise").addEventListener("click", practise);
document.addEventListener("click", ({ target }) => {
  if (target.id === "withdraw" && confirm("Withdraw this entry? Its text stays in the editor.")) changeEntry("DELETE");
});
source.addEventListener("input", edited);
name.addEventListener("input", noteDraft);
file.addEventListener("change", async () => {
  if (!file.files.length) return;
  source.value = (await readProgram(file.files[0])).source;
  file.value = ""; // So that the same file can be chosen again after an edit.
  edited();
});

source.value = localStorage.getItem(draftKey) ?? source.value;
noteDraft();
