// What any page can ask for with an attribute:
//   id="x" data-live="2"  is replaced by its fresh self every 2 s, until that comes without the attribute
//   data-state="open"     on a live element, has the whole page loaded afresh when the value changes
//   data-confirm="Sure?"  on a form, asks before it is sent
//   data-copy="text"      on a button, copies the text
//   data-back             on a button, goes back

const served = new Map();

function inUse(region) {
  const selection = getSelection();
  const selected = !selection.isCollapsed && region.contains(selection.anchorNode);
  return selected || (region.contains(document.activeElement) && document.activeElement.matches(":focus-visible"));
}

function swap(region, fresh) {
  if (!fresh || fresh.outerHTML === served.get(region.id) || inUse(region)) return;
  served.set(region.id, fresh.outerHTML);
  if (fresh.dataset.state !== region.dataset.state) return location.reload();
  for (const details of region.querySelectorAll("details[id]")) {
    fresh.querySelector(`#${CSS.escape(details.id)}`)?.toggleAttribute("open", details.open);
  }
  const scrolled = [...region.querySelectorAll(".scroll")].map((frame) => [frame.scrollLeft, frame.scrollTop]);
  region.replaceWith(fresh);
  fresh.querySelectorAll(".scroll").forEach((frame, index) => frame.scrollTo(...(scrolled[index] ?? [0, 0])));
  fresh.dispatchEvent(new Event("refreshed", { bubbles: true }));
}

async function refresh() {
  const response = await fetch(location.href, { headers: { Accept: "text/html" } }).catch(() => null);
  const text = response?.ok && !response.redirected ? await response.text().catch(() => null) : null;
  document.getElementById("offline").hidden = text !== null;
  if (text === null) return;
  const page = new DOMParser().parseFromString(text, "text/html");
  for (const region of document.querySelectorAll("[data-live]")) swap(region, page.getElementById(region.id));
}

function schedule() {
  const seconds = Number(document.querySelector("[data-live]")?.dataset.live);
  if (!seconds) return;
  setTimeout(async () => {
    if (!document.hidden) await refresh();
    schedule();
  }, seconds * 1000);
}

for (const region of document.querySelectorAll("[data-live]")) served.set(region.id, region.outerHTML);
schedule();

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", async (event) => {
  if (event.target.closest("[data-back]")) history.back();
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  getSelection().selectAllChildren(button.previousElementSibling);
  await navigator.clipboard?.writeText(button.dataset.copy);
  button.textContent = navigator.clipboard ? "Copied" : "Selected";
});
