// What this browser knows of the turn in hand: {claim, draft, ends}. It outlasts a reload and an outage, and
// other tabs hear of each change. The server keeps the draft too, for another device.

const key = `parley-turn-${document.getElementById("work").dataset.participant}`;

function parsed(text) {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

function kept() {
  try {
    return parsed(localStorage.getItem(key));
  } catch {
    return {};
  }
}

export function keep(claim, news = {}) {
  try {
    localStorage.setItem(key, JSON.stringify({ ...(kept().claim === claim && kept()), ...news, claim }));
  } catch {
    // Storage is off or full, and the server's copy has to do.
  }
}

// The later of this browser's draft for a claim and the server's.
export function draftFor(claim) {
  const here = kept().claim === claim.id ? kept().draft : undefined;
  const there = parsed(claim.draft);
  if (!there.at) return here ?? (claim.draft ? { command: claim.draft } : undefined);
  return here?.at >= there.at ? here : there;
}

export function whenAnotherTabChanges(listener) {
  addEventListener("storage", (event) => event.key === key && listener(parsed(event.newValue)));
}
