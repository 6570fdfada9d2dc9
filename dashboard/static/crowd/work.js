// The work page: claim a turn, show it, send the answer, and go round again.

import { api } from "../api.js";
import * as composer from "./composer.js";
import * as drafts from "./drafts.js";
import * as lease from "./lease.js";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 1500;
const FOLLOW_ON_TRIES = 10; // How often to look for the turn that shows an opened pointer, before taking another.
const CROWDED_STRIDE = 4; // While a crowd waits, only every fourth of those tries is made.
const QUIET_TRIES = 3; // So that a short gap between two turns does not flash a message.
const TRIES_PER_CHECK = 2;
const WAITING = {
  open: ["Waiting for a turn", "There is nothing for you right now. Keep this page open: the next turn comes by itself."],
  paused: ["The study is paused", "Keep this page open: your next turn comes by itself when the study goes on."],
  run_out: ["No questions are left", "You can finish now, or keep this page open in case more come."],
};

const byId = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const longer = (pause) => Math.min(2 * pause, LONGEST_PAUSE_MS);

let claim = null;
let edited = 0; // When the draft in view last changed.
let working = false;

// Every request here is safe to repeat, so it is sent until Parley gives a real answer.
async function insist(method, path, body) {
  for (let pause = FIRST_PAUSE_MS; ; pause = longer(pause)) {
    const answer = await api(method, path, body);
    const passing = answer.status === 0 || answer.status === 429 || answer.status >= 500;
    byId("trouble").hidden = !passing;
    if (!passing) return answer;
    await sleep(pause);
  }
}

// One thing at a time: a click or another tab cannot start a second search for a turn.
async function alone(action) {
  if (working) return;
  working = true;
  await action().finally(() => (working = false));
}

function setHeading(text) {
  byId("heading").textContent = text;
  document.title = `${text} · Parley`;
}

function showPause(heading, text, waits = true) {
  if (byId("heading").textContent === heading) return;
  const hadFocus = byId("turn").contains(document.activeElement);
  setHeading(heading);
  byId("turn").hidden = true;
  byId("pause").hidden = false;
  byId("pulse").hidden = !waits;
  byId("pause-text").textContent = text;
  if (hadFocus) byId("heading").focus();
}

function showLost(reason, text = "") {
  byId("lost").hidden = !reason;
  byId("lost-reason").textContent = reason;
  byId("lost-text").textContent = text;
  byId("lost-text").hidden = !text;
  byId("move-on").hidden = true;
}

// Shows how far they are, and leaves for the last page once their part is done.
async function checkProgress() {
  const { ok, data } = await api("GET", "/api/progress");
  if (!ok) return "open";
  const goal = data.session_turns ? ` of ${data.session_turns}` : "";
  const time = data.minutes_left === null ? "" : ` · ${data.minutes_left} min to go`;
  byId("progress").textContent = `Turns: ${data.turns}${goal}${time}`;
  if (data.state === "done" && !claim) location.assign(byId("finish").href);
  return data.state;
}

function showTurn(next, before) {
  const goesOn = before?.transcript.every((text, index) => text === next.transcript[index]);
  const draft = drafts.draftFor(next) ?? (goesOn ? before.draft : undefined);
  claim = next;
  setHeading(!before ? "Your turn" : goesOn ? "The same question" : "Another question");
  byId("elsewhere").hidden = !before?.opened || goesOn;
  byId("pause").hidden = true;
  byId("turn").hidden = false;
  composer.show(claim, draft);
  composer.takeFocus();
  lease.hold(claim);
  drafts.keep(claim.id, { draft });
  checkProgress();
}

// `draft` is what was typed for the turn that has ended. It is kept if the next turn carries that one on.
async function nextTurn(draft, opened = false) {
  const before = claim && { transcript: claim.transcript, draft, opened };
  claim = null;
  lease.drop();
  for (let tries = 0, stride = 1; opened && tries < FOLLOW_ON_TRIES; tries += stride) {
    await sleep(stride * FIRST_PAUSE_MS);
    const { ok, data, waitMs } = await insist("POST", "/api/claims?among=own");
    if (ok && data) return showTurn(data, before);
    if (waitMs) stride = CROWDED_STRIDE;
  }
  for (let tries = 1, pause = FIRST_PAUSE_MS, state; ; tries++, pause = longer(pause)) {
    const { ok, data, waitMs } = await insist("POST", "/api/claims?among=spare");
    if (!ok) return showPause("You cannot take turns", data.error, false);
    if (data) return showTurn(data, before);
    drafts.keep(null);
    if (tries % TRIES_PER_CHECK === 1) state = await checkProgress();
    if (state === "done") return;
    if (tries >= QUIET_TRIES || waitMs || !before) showPause(...WAITING[state]);
    await sleep(Math.max(pause, waitMs));
  }
}

async function answer(command) {
  showLost("");
  const { ok, status, data } = await insist("POST", `/api/claims/${claim.id}`, { command });
  if (ok) return nextTurn(composer.unsent(), /^\s*(view|reflect)/i.test(command));
  if (status !== 409) return composer.showMistake(data.error);
  showLost(data.error, composer.typedText());
  return nextTurn(composer.read());
}

async function leave(how, body) {
  showLost("");
  await insist("POST", `/api/claims/${claim.id}/${how}`, body);
  return nextTurn(composer.read());
}

composer.on.send = (command) => alone(() => answer(command));

composer.on.changed = () => {
  if (!claim) return;
  const draft = { ...composer.read(), at: (edited = Date.now()) };
  drafts.keep(claim.id, { draft });
  lease.saveSoon(JSON.stringify(draft));
};

lease.on.renewed = (ends) => drafts.keep(claim.id, { ends });

// The turn stays in view, so that nothing changes under the hands of someone who is typing.
lease.on.lost = (reason) => {
  if (working) return;
  lease.drop();
  showLost(reason);
  byId("move-on").hidden = false;
};

drafts.whenAnotherTabChanges((known) => {
  if (!claim) return;
  if (known.claim !== claim.id) return alone(() => nextTurn());
  if (known.ends) lease.extendTo(known.ends);
  if (known.draft?.at > edited && !working) {
    edited = known.draft.at;
    composer.write(known.draft);
  }
});

// Skipping a turn that has moved on still records the time spent on it.
byId("skip").onclick = byId("move-on").onclick = () => alone(() => leave("skip"));
byId("flag").onclick = () => byId("flag-dialog").showModal();
byId("flag-form").onsubmit = (event) => {
  const flag = Object.fromEntries(new FormData(event.target));
  event.target.reset();
  if (event.submitter.value === "flag") alone(() => leave("flag", flag));
};

alone(() => nextTurn());
