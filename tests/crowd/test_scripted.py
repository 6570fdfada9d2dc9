"""Scripted participants: their wording, their absences, and a dashboard that fails now and then."""

import itertools
from random import Random

import pytest

from hch import HCH, StatelessAgent, parse_message
from hch.tasks import TASKS, instance
from parley.rehearsal.crowd import Crowd
from parley.rehearsal.scripted import Habits
from parley.rehearsal.wording import plain_reply
from service.studies import claims, people, questions
from store.database import StoreAway
from tests.support.waiting import wait_for


def test_an_answer_that_is_sent_again_is_acknowledged_once(context, lab, site, monkeypatch):
    submit, calls = claims.submit, itertools.count()

    def store_and_then_fail(*arguments):
        submit(*arguments)
        if next(calls) % 2 == 0:
            raise StoreAway("connection closed")

    monkeypatch.setattr(claims, "submit", store_and_then_fail)
    problem = instance("permutation", 4)
    question_id = lab.ask(problem.question)
    with Crowd(context, site, lab.id, 1, Habits()) as crowd:
        assert wait_for(lambda: questions.get(context, question_id).answer) == problem.answer
        [figures] = people.figures(context, lab.id).values()
        wait_for(lambda: len(crowd.acknowledged) == figures.answered)
    assert next(calls) == 2 * figures.answered


@pytest.mark.parametrize("task", TASKS)
def test_overseers_who_reword_everything_understand_one_another(task):
    def solve(problem, habits):
        def policy(screens, commands):
            transcript = [each for pair in zip(screens, [*commands, ""], strict=True) for each in pair][:-1]
            typed.append(habits.command(transcript, rng))
            return typed[-1]

        typed, rng = [], Random(0)
        return str(HCH(StatelessAgent(policy)).act(parse_message(problem.question))[0]), typed

    for seed in range(3):
        problem = instance(task, 8, seed)
        (_, usual), (answer, varied) = (solve(problem, Habits(rewording_rate=rate)) for rate in (0, 1))
        assert (plain_reply(answer), len(varied)) == (problem.answer, len(usual))
        assert varied != usual
