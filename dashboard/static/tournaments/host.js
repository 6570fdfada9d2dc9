// The host's forms.

import { element } from "../api.js";
import { onSubmit, readProgram, send } from "./forms.js";

const numbers = (fields, ...names) => Object.fromEntries(names.map((name) => [name, Number(fields.get(name))]));
const payoffs = (fields) => numbers(fields, "reward", "sucker", "temptation", "punishment");
const deadline = (fields) => (fields.get("deadline") ? new Date(fields.get("deadline")).toISOString() : null);

async function make(form, body) {
  const made = await send(form, "POST", form.dataset.url, body);
  if (!made) return;
  const href = `/tournaments/${made.id}`;
  if (!body.skip_unreadable || !made.warnings.length) return location.assign(href);
  const notes = made.warnings.map((warning) => element("p", { className: "notice warning" }, warning));
  form.replaceWith(...notes, element("a", { className: "button primary", href }, "Go to the tournament"));
}

onSubmit("create", async (form, fields) => {
  const open = fields.get("open") === "yes";
  make(form, {
    name: fields.get("name"),
    programs: await Promise.all([...form.elements.files.files].map(readProgram)),
    examples: fields.getAll("examples"),
    skip_unreadable: fields.has("skip_unreadable"),
    ...numbers(fields, "fuel", "repetitions", "entries_each"),
    seed: fields.get("seed") ? Number(fields.get("seed")) : null,
    payoffs: payoffs(fields),
    open,
    deadline: open ? deadline(fields) : null,
  });
});

document.getElementById("create")?.addEventListener("change", ({ currentTarget }) => {
  document.getElementById("entries").hidden = currentTarget.elements.open.value !== "yes";
});

onSubmit("rescore", (form, fields) => make(form, payoffs(fields)));

onSubmit("deadline", async (form, fields) => {
  if (await send(form, "PUT", form.dataset.url, { deadline: deadline(fields) })) location.reload();
});
