// The lease on a turn: counted down in view, and renewed, with the draft, only while the person is active.

import { api } from "../api.js";

const TICK_MS = 250;
const SAVE_DRAFT_MS = 1500;
const LONGEST_BETWEEN_RENEWALS_MS = 15000;
const WARN_MS = 25000;
const ACTIVITY = ["keydown", "input", "pointerdown", "pointermove", "wheel", "touchmove", "focusin", "click"];

const byId = (id) => document.getElementById(id);
let held = null; // {id, length, ends, renewed, active, draft}, with times by this machine's clock.
let renewing = false;

// `lost(reason)` follows a refused renewal, and `renewed(ends)` a granted one.
export const on = { lost: () => {}, renewed: () => {} };

export function hold(claim) {
  const now = Date.now();
  held = { id: claim.id, length: claim.lease_seconds * 1000, ends: now + claim.seconds_left * 1000, renewed: now };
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
  byId("lease").hidden = !held;
  byId("running-out").hidden = !held || left > Math.min(WARN_MS, held.length / 3);
  byId("lease-bar").value = held ? left / held.length : 0;
  byId("lease-time").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

function isDue() {
  const usual = Math.min(held.length / 4, LONGEST_BETWEEN_RENEWALS_MS);
  const since = Date.now() - held.renewed;
  return held.active && (since > usual || (held.draft !== undefined && since > SAVE_DRAFT_MS));
}

async function renew(lease) {
  const { draft } = lease;
  Object.assign(lease, { active: false, renewed: Date.now() });
  const { ok, status, data } = await api("POST", `/api/claims/${lease.id}/renew`, { draft });
  if (lease !== held) return;
  if (status === 409) return on.lost(data.error);
  if (lease.draft === draft && (ok || status === 400 || status === 413)) delete lease.draft;
  lease.active ||= !ok;
  if (ok) on.renewed((lease.ends = Date.now() + data.seconds_left * 1000));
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
