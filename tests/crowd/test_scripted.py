"""A scripted participant, on a dashboard that fails now and then."""

import itertools

from hch.tasks import instance
from parley.rehearsal.crowd import Crowd
from parley.rehearsal.scripted import Habits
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
