"""Meta: an agent on messages becomes an agent on text.

Each turn is one question to a fresh copy of that agent, and its reply, written out, is the action. All that
passes from one turn to the next is a message. A question begins with a pointer to the observation, followed
by as much of it as fits on a screen, so `reply #0` gives back any text.
"""

from dataclasses import field, replace
from typing import ClassVar, Self

from hch.agent import Agent, Step, ask
from hch.amplification.text import Piece, from_text, is_short, to_text
from hch.commands import Commands
from hch.effects import Call
from hch.messages import MAX_WRITTEN, Message, Part
from hch.turns import Form, Turn
from hch.values import fingerprint

WHICH_COMMAND = "Reply with the command to type on this screen, "
REMEMBER = "remember"


class Prepared(Form):
    """Any text will do. The observation whose fingerprint is `of` comes with the message to show for it."""

    of: str = ""
    shown: Piece = Piece()


class StatelessMeta(Agent[str]):
    """Shows `agent` the observation and the history: all that was seen and said before."""

    heading: ClassVar[str] = "History"

    agent: Agent[Message]
    state: Message = field(default=Message(), kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.agent, Agent) or not self.agent.on_messages:
            raise TypeError(f"{type(self).__name__} takes an agent on messages, such as HCH(Human()).")

    def step(self, observation: str, turn: Turn) -> Step[str]:
        if len(observation) > MAX_WRITTEN:
            raise ValueError(
                f"This text has {len(observation):,} characters, and the limit is {MAX_WRITTEN:,}."
            )
        [(reply, _)] = yield from ask(Call(self.agent, self._question(observation, turn), turn.at("meta")))
        return self._after(observation, reply)

    def informed(self, observation: str, action: str) -> Self:
        before = (*_shown(self.state), " ") if self.state.parts else ()
        exchange = ("Saw ", *_quoted(observation), " and said ", *_quoted(action), ".")
        return replace(self, state=Message.of(*before, *exchange))

    def _question(self, observation: str, turn: Turn) -> Message:
        if isinstance(turn.form, Prepared) and turn.form.of == fingerprint(observation):
            text, in_pieces = turn.form.shown, False
        else:
            text = from_text(observation)
            in_pieces = any(isinstance(part, Piece) for part in text.parts)
        parts: list[Part] = [WHICH_COMMAND] if isinstance(turn.form, Commands) else []
        parts += [text, ": a long text, in the pieces " if in_pieces else ": ", *text.parts]
        if self.state.parts:
            parts += [f" | {self.heading} ", self.state, ": ", *_shown(self.state)]
        for action, reason in turn.mistakes:
            parts += [" | The reply ", *_quoted(action), " was refused. ", reason]
        return Message.of(*parts)

    def _after(self, observation: str, reply: Message) -> tuple[str, Self]:
        action = to_text(reply)
        return action, self.informed(observation, action)


class Meta(StatelessMeta):
    """Shows `agent` the observation and a state message.

    The reply `(ACTION) remember (STATE)` sets the state. After any other, the turn is added to the state.
    """

    heading: ClassVar[str] = "State"

    def _after(self, observation: str, reply: Message) -> tuple[str, Self]:
        match reply:
            case Piece():
                pass  # Text that is only passed on says nothing to Meta.
            case Message((Message() as action, str(word), Message() as state)) if (
                word.strip().lower() == REMEMBER
            ):
                return to_text(action), replace(self, state=state)
        return super()._after(observation, reply)


def _shown(message: Message) -> tuple[Part, ...]:
    return message.parts if is_short(message.parts) else (message,)


def _quoted(text: str) -> tuple[Part, ...]:
    return ("«", *from_text(text).parts, "»")
