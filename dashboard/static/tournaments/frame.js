// What every tournament page does.

import { forgetDrafts } from "./drafts.js";

const format = new Intl.DateTimeFormat(undefined, {
  year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});

// Shows every <time> in the reader's own time zone.
function localise() {
  for (const time of document.querySelectorAll("time")) time.textContent = format.format(new Date(time.dateTime));
}

localise();
document.addEventListener("refreshed", localise);

addEventListener("submit", ({ target, defaultPrevented }) => {
  if (target.id === "sign-out" && !defaultPrevented) forgetDrafts(new URL(target.action).searchParams.get("as"));
});

// A live page that is refused is loaded afresh, which shows the reason.
const offline = document.getElementById("offline");
new MutationObserver(async () => {
  if (offline.hidden) return;
  const response = await fetch(location.href, { method: "HEAD" }).catch(() => null);
  if ([401, 403, 404].includes(response?.status)) location.reload();
}).observe(offline, { attributes: true });
