"""Ensemble: several agents settle on one action.

Each member opens with what it would do alone. If all say the same, that is the action. Otherwise they
discuss, each proposes an action, and they vote by approval. A member then goes on as if it had taken the
winning action, with no memory of the debate, so its transcript is like that of an agent on its own.
A member that opens with `done` passes.
"""

from collections.abc import Sequence
from dataclasses import field, replace
from typing import Self

from hch.agent import MAX_MISTAKES, Agent, Step, Steps, ask
from hch.amplification.attempts import Attempt
from hch.amplification.forms import DONE, Discuss, Vote, indented
from hch.effects import Call, Escalate
from hch.history import History, Transcript
from hch.leaves import Human
from hch.turns import Form, Turn

ROUNDS = 3
PROPOSE = "The discussion is over. Which action do you propose?"


class Ensemble(Agent[str]):
    """`agents` are the members, or a number of people. A discussion lasts `rounds` rounds at most."""

    agents: Sequence[Agent[str]]
    rounds: int = field(default=ROUNDS, kw_only=True)
    transcript: Transcript = field(default=History(), kw_only=True)

    def __post_init__(self) -> None:
        agents = (Human(),) * self.agents if isinstance(self.agents, int) else tuple(self.agents)
        if not agents:
            raise ValueError("An ensemble needs at least one member.")
        if not all(isinstance(agent, Agent) and not agent.on_messages for agent in agents):
            raise TypeError("The members of an ensemble are agents on text, such as Human().")
        object.__setattr__(self, "agents", agents)

    def step(self, observation: str, turn: Turn) -> Step[str]:
        table = _Table(self.agents, turn)
        openings = yield from table.go_round([observation] * len(self.agents), turn.form)
        alone = table.members
        action = openings[0]
        if action is None or action == DONE or len(set(openings)) > 1:
            action = yield from table.debate(
                [None if each == DONE else each for each in openings], self.rounds
            )
        if action is None:
            stuck = replace(
                turn, mistakes=(("", "No member proposed an action that passes."),) * MAX_MISTAKES
            )
            action = yield Escalate(self.transcript.add(observation), stuck)
        agents = [
            after if opening == action else before.informed(observation, action)
            for before, opening, after in zip(self.agents, openings, alone, strict=True)
        ]
        return action, replace(self, agents=agents, transcript=self.transcript.add(observation, action))

    def informed(self, observation: str, action: str) -> Self:
        agents = [agent.informed(observation, action) for agent in self.agents]
        return replace(self, agents=agents, transcript=self.transcript.add(observation, action))


class _Table:
    """The members as they are during one turn's debate. What a member fails to say is None."""

    def __init__(self, members: Sequence[Agent[str]], turn: Turn) -> None:
        self.members = members
        self._turn = turn

    def go_round(self, screens: Sequence[str], form: Form) -> Steps[list[str | None]]:
        calls = [
            Call(Attempt(member), screen, self._turn.at(f"seat {seat}", form))
            for seat, (member, screen) in enumerate(zip(self.members, screens, strict=True))
        ]
        results = yield from ask(*calls)
        self.members = [member for _, member in results]
        return [action for action, _ in results]

    def debate(self, openings: list[str | None], rounds: int) -> Steps[str | None]:
        news = ["The members have not agreed.", *_lines("would type", openings)]
        for _ in range(rounds):
            remarks = yield from self._tell([*news, Discuss().screen()], Discuss())
            news = _lines("says", [None if remark == DONE else remark for remark in remarks])
            if not news:
                break
        proposals = yield from self._tell([*news, PROPOSE], self._turn.form)
        return (yield from self._vote(proposals, openings))

    def _vote(self, proposals: list[str | None], openings: list[str | None]) -> Steps[str | None]:
        """Equal actions are one option. A tie goes to what most opened with, then what most proposed."""
        ballot = Vote(tuple(dict.fromkeys(each for each in [*proposals, *openings] if each is not None)))
        if len(ballot.options) < 2:
            return next(iter(ballot.options), None)
        votes = yield from self._tell([ballot.screen()], ballot)
        approvals = [ballot.options[number] for vote in votes if vote for number in ballot.approved(vote)]
        return max(
            ballot.options,
            key=lambda each: (approvals.count(each), openings.count(each), proposals.count(each)),
        )

    def _tell(self, lines: list[str], form: Form) -> Steps[list[str | None]]:
        screens = ["\n".join([f"You are member {seat}.", *lines]) for seat in range(len(self.members))]
        return self.go_round(screens, form)


def _lines(verb: str, said: list[str | None]) -> list[str]:
    return [f"Member {seat} {verb}: {indented(text)}" for seat, text in enumerate(said) if text is not None]
