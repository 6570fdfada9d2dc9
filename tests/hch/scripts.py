"""Scripted agents for the tests of HCH."""

from hch import HCH, StatelessAgent, parse_message


def typing(*commands):
    """An agent that types these commands in order, whichever copy of it is asked, and the screens it saw."""
    remaining, screens = iter(commands), []

    def policy(observations, actions):
        screens.append(observations[-1])
        return next(remaining)

    return StatelessAgent(policy), screens


def play(question, *commands, budget=None):
    agent, screens = typing(*commands)
    reply, _ = HCH(agent, budget).act(parse_message(question))
    return str(reply), screens


def count_down(observations, actions):
    """Asks `count N-1` until 0, and passes the reply up."""
    number = int(observations[0].split()[-1])
    if number == 0:
        return "reply done"
    return f"reply {observations[-1].split()[-1]}" if actions else f"ask count {number - 1}"
