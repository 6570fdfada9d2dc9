"""A language model in a person's seat. It sees what a person would, and is always sure.

Replies are kept for each transcript, so a run that is repeated costs no calls and forgets no mistakes.
"""

import re

from hch.history import Transcript
from hch.imitation.learning import Guess
from hch.turns import Turn
from hch.values import fingerprint
from store.learners import calls
from workers.studies.run import Later, Run

MAX_FAULTS = 4
"""A turn goes to a person after this many failed calls. So do all turns, during a pause after as many."""

MAX_PAUSE_SECONDS = 300
MAX_WAIT_SECONDS = 60

_PLAIN = "Answer each screen with just what it asks for, and no comment."
_COMMANDS = """\
You answer one question, and may have helpers answer smaller ones. A screen can hold pointers: \
#1 stands for a message that you have not read, and @1 for a helper. Answer each screen with one command and \
no comment:
reply ANSWER (gives your final answer; reply #1 passes on that message unread)
view #1 (shows that message)
ask QUESTION (a new helper answers it; several ask lines run at once)
ask@1 QUESTION (that helper answers it)
Round brackets make a sub-message. Write a backslash before a plain #, @ or round bracket.

An example:
Screen: What is the capital of #0?
You: view #0
Screen: Peru
You: reply Lima"""
_FENCED = re.compile(r"```(?:\w*\n)?(.*?)```|`([^`]*)`", re.DOTALL)


def guess(run: Run, transcript: Transcript, turn: Turn) -> Guess | None:
    settings = run.study.settings
    asked = settings.learner.llm_url, settings.learner.llm_model, settings.instructions, turn.key(transcript)
    exchange_id = fingerprint(repr((run.study.id, run.study.memo, asked)))
    exchange = calls.exchange(run.db, exchange_id)
    reply = exchange["replies"].get(str(len(turn.mistakes)))
    if reply is None and exchange["faults"] < MAX_FAULTS and _may_call(run):
        reply = _call(run, exchange_id, transcript, turn, last=exchange["faults"] + 1 == MAX_FAULTS)
    if reply is None:
        return None
    return Guess(_bare(reply), 1.0, "A language model wrote this. Its reasons are not known.")


def messages(instructions: str, transcript: Transcript, turn: Turn) -> list[dict[str, str]]:
    rules = _COMMANDS if turn.form.kind == "commands" else _PLAIN
    said = [("system", f"{rules}\n\n{instructions}".strip())]
    said += [("assistant" if index % 2 else "user", line) for index, line in enumerate(transcript)]
    for action, reason in turn.mistakes:
        said += [("assistant", action), ("user", f"That was refused. {reason} Try again.")]
    return [{"role": role, "content": text} for role, text in said]


def _may_call(run: Run) -> bool:
    """A short pause is waited out. During a long one, and past the cap, people take the turns."""
    db, cap = run.db, run.study.settings.learner.llm_max_calls
    meter = calls.meter(db, run.study.id)
    wait = (meter["resume"] - db.now()).total_seconds() if "resume" in meter else 0
    if wait <= 0:
        return calls.spend(db, run.study.id, cap)
    if meter.get("streak", 0) < MAX_FAULTS and wait <= MAX_WAIT_SECONDS and meter["calls"] < cap:
        raise Later(wait)
    return False


def _call(run: Run, exchange_id: str, transcript: Transcript, turn: Turn, *, last: bool) -> str | None:
    from workers.learners import chat  # Its HTTP client would slow the start of every worker.

    db, study = run.db, run.study
    said = messages(study.settings.instructions, transcript, turn)
    try:
        reply = chat.complete(study.settings.learner, said, run.keep_alive)
    except chat.Fault as fault:
        streak = calls.record_fault(db, study.id, exchange_id, fault.cause)
        pause = min(max(2 ** min(streak - 1, 10), fault.wait), MAX_PAUSE_SECONDS)
        if fault.passing or streak >= MAX_FAULTS:
            calls.pause(db, study.id, pause)
        if fault.passing and not last and streak < MAX_FAULTS and pause <= MAX_WAIT_SECONDS:
            raise Later(pause) from None
        return None
    calls.record_reply(db, study.id, exchange_id, len(turn.mistakes), reply)
    return reply


def _bare(reply: str) -> str:
    """Models like to set a command as code."""
    fenced = _FENCED.fullmatch(reply.strip())
    return (fenced[fenced.lastindex or 0] if fenced else reply).strip()
