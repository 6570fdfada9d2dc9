"""The dialogues in reference-dialogues.jsonl were generated with Paul Christiano's `alba`, the original."""

import json
from pathlib import Path

import pytest

from hch import HCH, StatelessAgent, parse_message

DIALOGUES = [
    json.loads(line)
    for line in Path(__file__).with_name("reference-dialogues.jsonl").read_text().splitlines()
]


def test_all_are_here():
    assert (len(DIALOGUES), sum(len(each["steps"]) for each in DIALOGUES)) == (60, 643)


@pytest.mark.parametrize("dialogue", DIALOGUES, ids=range(len(DIALOGUES)))
def test_screens_and_reply_match_the_original(dialogue):
    steps = iter(dialogue["steps"])

    def policy(observations, actions):
        step = next(steps)
        assert list(observations) == step["transcript"][::2]
        assert list(actions) == step["transcript"][1::2]
        return step["command"]

    reply, _ = HCH(StatelessAgent(policy)).act(parse_message(dialogue["question"]))
    assert str(reply) == dialogue["reply"]
    assert next(steps, None) is None
