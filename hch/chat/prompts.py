"""What a language model is told on a turn. It sees what a person would, and nothing behind a pointer."""

from typing import Any

from hch.chat.options import Options
from hch.commands import Commands
from hch.history import Transcript
from hch.messages import sigil
from hch.turns import Turn

MAX_THINKING = 1500
MAX_LISTED_POINTERS = 200
SHORT_TEXT = 80
SHORT_ASKS = 2

_PLAIN = "Answer each screen. You may reason first. End with a line that starts with `Answer:`."
_ROLE = "You answer one question, and may have helpers answer smaller ones."
_AS_TEXT = """\
You may reason first. End with one command, on a line of its own:
reply ANSWER (gives your final answer, with no comment)
ask QUESTION (a new helper, who sees nothing else, answers it; several ask lines run at once)"""
_AS_DATA = """\
Answer in JSON, with your "thinking" and then one "command":
{"reply": ANSWER} gives your final answer, with no comment
{"ask": [QUESTION, ...]} has a new helper, who sees nothing else, answer each question"""
_BRACKETS = (
    "Round brackets make a sub-message, which its reader must open. Write a backslash before a plain one."
)


def messages(options: Options, transcript: Transcript, turn: Turn) -> list[dict[str, str]]:
    form = turn.form
    rules = _rules(form, as_text=options.output == "text") if isinstance(form, Commands) else _PLAIN
    said = [("system", f"{rules}\n\n{options.instructions}".strip())]
    said += [("assistant" if index % 2 else "user", line) for index, line in enumerate(transcript)]
    for action, reason in turn.mistakes:
        said += [("assistant", action or "(nothing)"), ("user", f"That was refused. {reason} Try again.")]
    return [{"role": role, "content": text} for role, text in said]


def schema(form: Commands, options: Options) -> dict[str, Any]:
    """Admits only the commands that are open on this turn. Thinking is bounded, to leave room for one.

    A small model may never end a text by itself, so `short_json` bounds them all.
    """
    is_short = options.output == "short_json"
    text = {"type": "string", "minLength": 1} | ({"maxLength": SHORT_TEXT} if is_short else {})
    commands = [_object(reply=text)]
    if not form.exhausted:
        asks = {"type": "array", "items": text, "minItems": 1} | (
            {"maxItems": SHORT_ASKS} if is_short else {}
        )
        commands.append(_object(ask=asks))
        if viewable := _shown(form, "#"):
            commands.append(_object(view={"type": "string", "enum": viewable}))
    thinking = {
        "type": "string",
        "maxLength": min(SHORT_TEXT if is_short else MAX_THINKING, options.reply_tokens),
    }
    return _object(thinking=thinking, command={"anyOf": commands})


def _rules(form: Commands, *, as_text: bool) -> str:
    """Only pointers that exist are named, since a small model copies any example."""
    rules = [_ROLE, _AS_TEXT if as_text else _AS_DATA]
    for pointer in _shown(form, "#")[-1:]:
        view = f"view {pointer}" if as_text else f'{{"view": "{pointer}"}}'
        rules.append(
            f"{view} shows the message that {pointer} stands for. "
            f"Write {pointer} in a question or an answer to pass that message on unread."
        )
    for pointer in _shown(form, "@")[-1:]:
        rules.append(f"{pointer} is somebody who wrote to you. Start a question with {pointer} to ask them.")
    return "\n".join([*rules, _BRACKETS])


def _shown(form: Commands, wanted: str) -> list[str]:
    numbers = range(len(form.pointers))[-MAX_LISTED_POINTERS:]
    return [f"{wanted}{number}" for number in numbers if sigil(form.pointers[number]) == wanted]


def _object(**properties: object) -> dict[str, Any]:
    """Strict mode wants every property required, and no others allowed."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}
