// The practice. The server replays the commands so far, and says what to show and to try next.

import { api } from "../api.js";
import * as composer from "./composer.js";

const coach = document.getElementById("coach");
let commands = [];

async function attempt(tried) {
  const { ok, data } = await api("POST", "/api/practice", { commands: tried });
  if (!ok && tried.length) return composer.showMistake(data.error);
  coach.textContent = ok ? data.coaching : `${data.error} Reload this page.`;
  if (!ok) return;
  commands = tried;
  document.getElementById("step").textContent = data.done ? "Done" : `Step ${tried.length + 1} of ${data.steps}`;
  document.getElementById("turn").hidden = data.done;
  document.getElementById("ready").hidden = !data.done;
  if (!data.done) composer.show({ transcript: data.transcript, form: { kind: "commands" } });
  coach.focus();
  scrollTo(0, 0);
}

composer.on.send = (command) => attempt([...commands, command]);
attempt([]);
