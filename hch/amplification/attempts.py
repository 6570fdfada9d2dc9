"""Turns that can go unanswered, such as a vote or a score: an agent that keeps making mistakes abstains."""

from typing import Any

from hch.agent import Agent, Step, checked
from hch.effects import CountTurn, Escalate
from hch.history import History
from hch.turns import Turn


class Attempt(Agent[Any]):
    """Gives what `agent` does and becomes. Where a person would have to take over, the action is None."""

    agent: Agent[str]

    def step(self, observation: str, turn: Turn) -> Step[Any]:
        yield CountTurn()
        steps = checked(self.agent, History[str]().add(observation), turn)
        try:
            effect = next(steps)
            while not isinstance(effect, Escalate):
                effect = steps.send((yield effect))
        except StopIteration as stop:
            action, successor = stop.value
            return action, successor
        return None, self.agent.informed(observation, "")
