"""What has been learnt, tried with nobody to ask. Nothing here changes a model."""

from collections.abc import Sequence

from hch import StatelessAgent
from hch.agent import Agent
from hch.history import History
from hch.imitation.imitator import THRESHOLD
from hch.imitation.learning import Model


class Unsure(Exception):
    """The overseer would have been asked."""


def _nobody(observations: Sequence[str], actions: Sequence[str]) -> str:
    raise Unsure


NOBODY: Agent[str] = StatelessAgent(_nobody)


def unaided(model: Model, otherwise: Agent[str] = NOBODY) -> Agent[str]:
    """Takes the model's sure guesses. `otherwise` is asked about the rest, and told only the last screen."""

    def policy(observations: Sequence[str], actions: Sequence[str]) -> str:
        earlier = (line for turn in zip(observations, actions, strict=False) for line in turn)
        guess = model.guess(History[str]().add(*earlier, observations[-1]))
        sure = guess and guess.confidence >= THRESHOLD
        return guess.action if guess and sure else otherwise.act(observations[-1])[0]

    agent: Agent[str] = StatelessAgent(policy)
    return agent
