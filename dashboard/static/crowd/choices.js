// The turns that are answered by choosing: a score, a comparison or a vote.

import { element } from "../api.js";

const box = document.getElementById("choices");

// For each kind of turn: what the screen says in place of its instructions for typing, the question put, and
// the choices as [value, title, text].
const KINDS = {
  score: ({ question, subject, top }) => ({
    screen: subject,
    legend: `${question} 0 is the worst and ${top} the best.`,
    choices: Array.from({ length: top + 1 }, (_, score) => [score, score]),
  }),
  compare: ({ question, first, second }) => ({
    screen: "Read the two transcripts, and compare how they end.",
    legend: question,
    choices: [["first", "The first", first], ["second", "The second", second], ["equal", "They are equally good"]],
  }),
  vote: ({ options }) => ({
    screen: "Time to vote.",
    legend: "Tick every action that you approve of. You may tick none.",
    choices: options.map((text, number) => [number, `Action ${number}`, text]),
  }),
};

export const isChoice = (kind) => kind in KINDS;

// The transcript without what the choices themselves say.
export function reworded({ transcript, form }) {
  if (!isChoice(form.kind)) return transcript;
  return transcript.with(-1, transcript.at(-1).replace(form.screen, () => KINDS[form.kind](form).screen));
}

export const read = () => [...box.querySelectorAll(":checked")].map((input) => input.value);

export function show(form) {
  const { legend = "", choices = [] } = KINDS[form.kind]?.(form) ?? {};
  const type = form.kind === "vote" ? "checkbox" : "radio";
  document.getElementById("choice-legend").textContent = legend;
  box.className = `choices ${form.kind}`;
  box.replaceChildren(...choices.map((each) => choice(type, ...each)));
}

export function write(values = []) {
  for (const input of box.querySelectorAll("input")) input.checked = values.includes(input.value);
}

function choice(type, value, title, text = "") {
  const input = element("input", { type, name: "choice", value, required: type === "radio" });
  return element("label", {}, input, element("span", { className: "text" }, element("strong", {}, title), text));
}
