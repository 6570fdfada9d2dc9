// Shows the time left on a turn's lease. While the person is active, it renews the lease and saves their draft.

import { isDown, request } from "./connection.js";

const TICK_MS = 250;
const FIRST_SAVE_MS = 1500;
const SAVE_GROWTH = 4; // Each later save waits this many times as long, since this browser keeps every keystroke anyway.
const LONGEST_BETWEEN_RENEWALS_MS = 15000;
const RETRY_MS = 1500;
const WARN_MS = 25000;
const ACTIVITY = ["keydown", "input", "pointerdown", "pointermove", "wheel", "touchmove", "focusin", "click"];

const byId = (id) => document.getElementById(id);
let held = null; // {id, length, ends, renewed, active, failed, draft, saves}, with times by this machine's clock.
let renewing = false;

// `lost(answer)` follows a refused renewal, and `renewed(ends)` a granted one.
export const on = { lost: () => {}, renewed: () => {} };

export function hold(claim) {
  const now = Date.now();
  held = { id: claim.id, length: claim.lease_seconds * 1000, ends: now + claim.seconds_left * 1000, renewed: now, saves: 0 };
  draw();
}

export function drop() {
  held = null;
  draw();
}

export function extendTo(ends) {
  if (held) held.ends = Math.max(held.ends, ends);
}

export function saveSoon(draft) {
  if (held) held.draft = draft;
}

function draw() {
  const left = held ? Math.max(0, held.ends - Date.now()) : 0;
  const seconds = Math.ceil(left / 1000);
  const isSilent = !held || isDown(); // Nothing that they do would keep the turn, and the page says why.
  byId("lease").hidden = !left;
  byId("renewed").hidden = isSilent;
  byId("running-out").hidden = isSilent || !left || left > Math.min(WARN_MS, held.length / 3);
  byId("run-out").hidden = isSilent || left > 0;
  byId("at-risk").hidden = !held;
  byId("lease-bar").value = held ? left / held.length : 0;
  byId("lease-time").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

function isDue() {
  const usual = Math.min(held.length / 4, LONGEST_BETWEEN_RENEWALS_MS);
  const since = Date.now() - held.renewed;
  if (held.failed) return since > RETRY_MS;
  const wait = document.hidden ? 0 : FIRST_SAVE_MS * SAVE_GROWTH ** held.saves; // They may be going to another device.
  return held.active && (since > usual || (held.draft !== undefined && since > wait));
}

async function renew(lease) {
  const { draft } = lease;
  Object.assign(lease, { active: false, renewed: Date.now() });
  const answer = await request("POST", `/api/claims/${lease.id}/renew`, { draft });
  if (lease !== held) return;
  lease.failed = answer.passing;
  if (lease.failed) return;
  if (draft !== undefined) lease.saves += 1;
  if (lease.draft === draft) delete lease.draft;
  if (answer.ok) on.renewed((lease.ends = Date.now() + answer.data.seconds_left * 1000));
  else if (answer.status === 400 || answer.status === 413) lease.active = true; // The draft is too long to keep.
  else on.lost(answer);
}

for (const type of ACTIVITY) {
  addEventListener(type, () => held && (held.active = true), { passive: true });
}

setInterval(async () => {
  draw();
  if (!held || renewing || !isDue()) return;
  renewing = true;
  await renew(held).finally(() => (renewing = false));
}, TICK_MS);
