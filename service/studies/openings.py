"""What the first agent of a question is shown."""

from hch.amplification.text import from_text
from hch.commands import parse_message
from hch.messages import Message


def as_message(text: str, context: str | None) -> Message:
    question = parse_message(text)
    return Message.of(*question.parts, " Context: ", from_text(context)) if context else question


def as_text(text: str, context: str | None) -> str:
    """`Meta` puts what stands in brackets behind a pointer."""
    return f"{text} Context: ({context})" if context else text
