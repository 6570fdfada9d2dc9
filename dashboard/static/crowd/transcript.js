// Draws what an agent has seen and done. Each pointer is a button that opens a menu.

import { element } from "../api.js";
import { pieces } from "./syntax.js";

const list = document.getElementById("transcript");
const menu = document.getElementById("pointer-menu");
const VIEW = /^view\s*(#\d+)$/i;
const TO_JUDGE = { score: "To be scored", compare: "To be compared" };
const HINT = "A numbered button is a pointer. Choose it to see what it holds, or to pass it on unopened.";

// `choicesFor(pointer)` gives the menu: a list of [label, what to do].
export function showTranscript(transcript, kind, choicesFor) {
  menu.hidePopover();
  const opened = new Set(transcript.map((text, index) => index % 2 && text.match(VIEW)?.[1]));
  const button = (pointer) => pointerButton(pointer, opened.has(pointer), choicesFor);
  const draw = kind === "commands" ? (text) => withPointers(text, button) : (text) => [text];
  list.replaceChildren();
  for (const [index, text] of transcript.entries()) {
    const goesWithoutSaying = kind === "commands" && index % 2 && VIEW.test(text);
    if (!goesWithoutSaying) list.append(entry(transcript, index, draw, kind));
  }
  latest().classList.add("latest");
  if (list.querySelector(".pointer:not(.agent)")) list.append(element("li", { className: "hint" }, HINT));
}

export function latest() {
  return [...list.querySelectorAll(".question, .screen")].at(-1);
}

function entry(transcript, index, draw, kind) {
  const text = transcript[index];
  const className = index % 2 ? "action" : index ? "screen" : "question";
  const plain = index % 2 ? "Sent" : (index === transcript.length - 1 && TO_JUDGE[kind]) || "Shown";
  const [caption, body] = kind === "commands" ? inWords(text, index, transcript[index - 1]) : [plain, text];
  return element(
    "li",
    { className, tabIndex: -1 },
    element("span", { className: "caption" }, caption),
    element("div", { className: "text" }, ...draw(body)),
  );
}

// The caption of an entry, and the part of its text that the caption does not say.
function inWords(text, index, before) {
  if (index === 0) return ["Question", text];
  if (index % 2 === 0) {
    if (VIEW.test(before)) return [`Inside ${before.match(VIEW)[1]}`, text];
    if (/^ask/i.test(before)) return [text.includes("\n") ? "The helpers' answers" : "The helper's answer", text];
    return [/^re(ply|turn)/i.test(before) ? "Next question" : "Shown", text];
  }
  if (/^ask/i.test(text)) return ["Asked", text.replace(/^ask(@\d+)?\s*/gim, (_, to) => (to ? `To ${to}: ` : ""))];
  return /^re(ply|turn)\b/i.test(text) ? ["Replied", text.replace(/^[a-z]+\s*/i, "")] : ["Sent", text];
}

function withPointers(text, button) {
  const fragment = new DocumentFragment();
  for (const piece of pieces(text)) fragment.append(piece.pointer ? button(piece.pointer) : piece);
  return [fragment];
}

function pointerButton(pointer, opened, choicesFor) {
  const isAgent = pointer.startsWith("@");
  const button = element("button", { type: "button", className: "pointer" }, pointer);
  button.classList.toggle("agent", isAgent);
  button.classList.toggle("opened", opened);
  button.ariaLabel = `${isAgent ? "Helper" : "Pointer"} ${pointer}${opened ? ", opened" : ""}`;
  button.ariaHasPopup = "true";
  button.onclick = () => openMenu(button, choicesFor(pointer));
  return button;
}

function openMenu(button, choices) {
  const item = ([label, act]) => element("button", { type: "button", onclick: () => choose(act) }, label);
  menu.replaceChildren(...choices.map(item));
  menu.ariaLabel = button.ariaLabel;
  menu.showPopover({ source: button });
  const { left, bottom } = button.getBoundingClientRect();
  const room = document.documentElement.clientWidth - menu.offsetWidth - 8;
  menu.style.left = `${Math.max(8, Math.min(left, room)) + scrollX}px`;
  menu.style.top = `${bottom + scrollY + 4}px`;
  menu.firstElementChild.focus();
  menu.onkeydown = (event) => steer(event, button);
}

function choose(act) {
  menu.hidePopover();
  act();
}

// The arrows move within the menu, and leaving it by the keyboard leads back to its pointer.
function steer(event, button) {
  const items = [...menu.children];
  const step = { ArrowDown: 1, ArrowUp: -1, Tab: event.shiftKey ? -1 : 1 }[event.key];
  if (!step && event.key !== "Escape") return;
  event.preventDefault();
  const next = items[items.indexOf(document.activeElement) + step];
  if (next) next.focus();
  else if (!event.key.startsWith("Arrow")) choose(() => button.focus());
}
