// The work page: claim a turn, show it, send the answer, and go round again.

import { endsTurn } from "./clicks.js";
import * as composer from "./composer.js";
import { FIRST_PAUSE_MS, insist, longer, request, sleep } from "./connection.js";
import * as drafts from "./drafts.js";
import * as lease from "./lease.js";
import * as signs from "./signs.js";
import { shelf } from "./storage.js";
import * as suggestions from "./suggestions.js";
import { splitCommand } from "./syntax.js";

const FOLLOW_ON_TRIES = 10; // How often to look for the turn that shows an opened pointer, before taking another.
const CROWDED_STRIDE = 4; // While a crowd waits, only every fourth of those tries is made.
const QUIET_TRIES = 3; // So that a short gap between two turns does not flash a message.
const TRIES_PER_CHECK = 2;
const ANY_TURN = { among: "spare", reading: true };
const WAITING = {
  open: ["Waiting for a turn", "There is nothing for you right now. Keep this page open: the next turn comes by itself."],
  paused: ["The study is paused", "Keep this page open: your next turn comes by itself when the study goes on."],
  run_out: ["No questions are left", "There are none for you now. You can finish, or keep this page open in case more come."],
};
const DONE = ["Your part is done", "Read the note above, and then finish.", false];
const LEFT = "You have left that turn to others.";
const NOT_LEFT = "Parley did not answer, so this turn is still yours. You can answer it, or try again.";
const NOT_PART = "Your answer is saved, but some of your text was not part of it.";
const GONE = "The turn that you were on is no longer yours.";
const LEAVING = ["done", "survey"];
const SHUT_OUT = [401, 403, 404];

const byId = (id) => document.getElementById(id);
const inHand = shelf("turn"); // {claim, ends}, by which the tabs of a browser keep together.
const outbox = shelf("outbox"); // The answer that is on its way, so that a reload finds out what became of it.

let claim = null;
let edited = 0; // When the draft in view last changed.
let working = false;

// Runs an action unless another is running, so that a click or another tab cannot start a second search for a turn.
async function alone(action) {
  if (working) return;
  working = true;
  await composer.whileLocked(action).finally(() => (working = false));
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
  byId("finish-now").hidden = ![WAITING.run_out[0], DONE[0]].includes(heading);
  if (hadFocus) byId("heading").focus();
}

// Says why a turn has gone, with what had been typed for it. While it is `inView`, so is that text.
function showLost(reason, inView = false) {
  const text = drafts.strayText(claim?.transcript);
  if (reason !== undefined) byId("lost-reason").textContent = reason;
  if (text) byId("lost-reason").textContent ||= drafts.strayReason(claim?.transcript) ?? GONE;
  byId("lost").hidden = !byId("lost-reason").textContent;
  byId("lost-text").textContent = text;
  byId("lost-typed").hidden = !text;
  byId("move-on").hidden = !inView;
}

function clearLost() {
  drafts.leaveStrays(claim?.transcript);
  showLost("");
}

// Stops the page and says why: they were blocked or signed out, their slot has gone, or the study was deleted.
function shutOut(reason) {
  claim = null;
  lease.drop();
  showLost();
  showPause("You cannot take turns", reason, false);
  byId("to-practice").hidden = true;
}

function showProgress({ turns, session_turns, minutes_left }) {
  const goal = session_turns ? ` of ${session_turns}` : "";
  const time = minutes_left === null ? "" : ` · ${minutes_left} min to go`;
  byId("progress").textContent = `Turns: ${turns}${goal}${time}`;
}

// Shows how far they are, and leaves for a survey or the last page when it is time. It stays while it has bad news.
async function checkProgress() {
  const { ok, data } = await request("GET", "/api/progress");
  if (!ok) return "open";
  showProgress(data);
  if (data.state === "survey") location.reload();
  else if (data.state === "done" && byId("lost").hidden) location.assign(byId("finish").href);
  else if (data.state === "done") showPause(...DONE);
  return data.state;
}

function showTurn(next, before) {
  const goesOn = before?.transcript.every((text, index) => text === next.transcript[index]);
  const draft = drafts.take(next);
  claim = next;
  setHeading(!before ? "Your turn" : goesOn ? "The same question" : "Another question");
  byId("elsewhere").hidden = !before?.opened || goesOn;
  byId("testing").hidden = !claim.qualifying;
  byId("pause").hidden = true;
  byId("turn").hidden = false;
  if (claim.instructions !== null) {
    byId("instructions").hidden = !claim.instructions;
    byId("instructions").lastElementChild.textContent = claim.instructions;
  }
  if (!goesOn || before.transcript.length < next.transcript.length) closeFlag();
  composer.show(claim, draft);
  suggestions.show(claim, draft);
  signs.watch(claim.transcript);
  showLost(before?.transcript.length === next.transcript.length && goesOn ? "" : undefined);
  composer.takeFocus();
  lease.hold(claim);
  if (draft) lease.saveSoon(JSON.stringify(draft));
  inHand.write({ claim: claim.id });
  showProgress(claim.progress);
}

// Looks for a turn until there is one, unless the last answer has brought one back as `given`.
async function nextTurn(opened = false, given = null) {
  const before = claim && { transcript: claim.transcript, opened };
  claim = null;
  lease.drop();
  if (given) return showTurn(given, before);
  for (let tries = 0, stride = 1; opened && tries < FOLLOW_ON_TRIES; tries += stride) {
    await sleep(stride * FIRST_PAUSE_MS);
    const { ok, data, waitMs } = await insist("POST", "/api/claims?among=own&reading=true");
    if (ok && data) return showTurn(data, before);
    if (waitMs) stride = CROWDED_STRIDE;
  }
  for (let tries = 1, pause = FIRST_PAUSE_MS, state; ; tries++, pause = longer(pause)) {
    const { ok, data, waitMs } = await insist("POST", `/api/claims?${new URLSearchParams(ANY_TURN)}`);
    if (!ok) return LEAVING.includes(await checkProgress()) || shutOut(data.error);
    if (data) return showTurn(data, before);
    inHand.write({});
    showLost();
    if (tries % TRIES_PER_CHECK === 1) state = await checkProgress();
    if (LEAVING.includes(state)) return;
    if (tries >= QUIET_TRIES || waitMs || !before) showPause(...WAITING[state]);
    await sleep(Math.max(pause, waitMs));
  }
}

// Sends an answer until the server has stored or refused it, and then puts its draft away or shows why not.
async function deliver(sent) {
  outbox.write(sent);
  const result = await insist("POST", `/api/claims/${sent.claim}`, sent.body);
  if (result.ok) {
    drafts.keep(sent.transcript, sent.isLast ? {} : sent.unsent, "stepped");
    if (sent.isLast) drafts.setAside(drafts.textOf(sent.unsent), NOT_PART);
    signs.forget(sent.transcript);
  } else if (result.status === 409) showLost(result.data.error);
  if (outbox.read().claim === sent.claim) outbox.write({});
  return result;
}

async function answer(command) {
  clearLost();
  const verb = "can_ask" in claim.reading.control && splitCommand(command)?.verb;
  const opens = ["view", "reflect"].includes(verb);
  const { ok, status, data } = await deliver({
    claim: claim.id,
    transcript: claim.transcript,
    body: { command, suggestion: suggestions.used(), signs: signs.measured(), next: opens ? null : ANY_TURN },
    unsent: { ...composer.unsent(), began: suggestions.origins() },
    isLast: !["ask", "view", "reflect"].includes(verb),
  });
  if (SHUT_OUT.includes(status)) return shutOut(data.error);
  if (!ok && status !== 409) return composer.showMistake(data.error);
  return nextTurn(ok && opens, data.next);
}

// Skips or flags the turn. It is tried only once, so that it cannot take effect later, while they write an answer.
async function leave(how, body) {
  endsTurn();
  clearLost();
  const { passing, status, data } = await request("POST", `/api/claims/${claim.id}/${how}`, body);
  if (passing || status === 400) return showLost(passing ? NOT_LEFT : data.error);
  if (drafts.textOf(composer.read())) showLost(LEFT);
  return nextTurn();
}

// Closes and empties the form for a flag, which was about the turn that has gone.
function closeFlag() {
  const note = byId("flag-form").elements.note.value;
  if (byId("flag-dialog").open) drafts.setAside(note, GONE);
  byId("flag-dialog").close();
  byId("flag-form").reset();
}

composer.on.send = (command) => alone(() => answer(command));

composer.on.changed = () => {
  if (!claim) return;
  const draft = { ...composer.read(), began: suggestions.origins(), at: (edited = Date.now()) };
  drafts.keep(claim.transcript, draft);
  lease.saveSoon(JSON.stringify(draft));
};

suggestions.on.replaced = () => showLost("");

lease.on.renewed = (ends) => inHand.write({ claim: claim.id, ends });

// Handles a lost lease. The turn stays in view, so that nothing changes while somebody is typing.
lease.on.lost = ({ status, data }) => {
  if (working) return;
  if (SHUT_OUT.includes(status)) return shutOut(data.error);
  lease.drop();
  showLost(data.error, true);
};

inHand.whenAnotherTabWrites((known) => {
  if (!claim) return;
  if (known.claim !== claim.id) alone(() => nextTurn());
  else if (known.ends) lease.extendTo(known.ends);
});

drafts.whenAnotherTabTypes(() => claim?.transcript, (draft) => {
  if (draft.at <= edited || working) return;
  edited = draft.at;
  composer.write(draft);
  suggestions.restore(draft);
});

byId("move-on").onclick = () => alone(() => {
  endsTurn();
  showLost("");
  return nextTurn();
});
byId("dismiss").onclick = clearLost;
byId("skip").onclick = () => alone(() => leave("skip"));
byId("flag").onclick = () => byId("flag-dialog").showModal();
byId("flag-form").onsubmit = (event) => {
  const flag = Object.fromEntries(new FormData(event.target));
  if (event.submitter.value === "flag") alone(() => leave("flag", flag));
};

shelf("survey").write({}); // This page is served only once the server has the survey's answers.
alone(async () => {
  if (outbox.read().claim) await deliver(outbox.read());
  return nextTurn();
});
