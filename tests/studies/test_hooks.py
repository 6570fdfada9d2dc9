"""How a learner joins routing: after the memo, before people, and on a queue of its own."""

import pytest

from service.studies import memo, questions, retraction
from store.studies.records import NewQuestion
from tests.studies.lab import Lab
from tests.support.post import deliver
from workers import jobs
from workers.studies import hooks


@pytest.fixture
def lab(context, monkeypatch):
    jobs.kinds()  # The real learners register first, so that they are the ones set aside.
    for name in ("advisers", "entry_listeners", "retraction_listeners"):
        monkeypatch.setattr(hooks, name, [])
    return Lab(context, routing="learner")


def test_the_memo_is_the_first_learner_on_the_learners_queue(lab):
    context = lab.context
    lab.ask("Echo (a)")
    hooks.advises(lambda *_: hooks.Guess("reply guessed", "test"))
    [question] = questions.add(context, lab.id, [NewQuestion("Echo (b)")])
    while not context.bus.depths()["learners"]:
        assert deliver(context, most=1)
    on_its_way = context.bus.waiting.pop()
    lab.answer("reply #0")
    context.bus.send(*on_its_way)
    lab.run()
    assert (lab.question(question).answer, lab.sources(question)) == ("b", {"memo": 1})


def test_a_guess_is_obeyed_and_never_kept_as_a_persons(lab):
    @hooks.advises
    def advise(run, transcript, turn):
        assert run.queue == "learners"
        return hooks.Guess("reply yes", "model 7", "It looked easy.") if transcript[-1] == "Easy" else None

    easy, hard = lab.ask("Easy"), lab.ask("Hard")
    assert lab.answer("reply no") == "Hard"
    [step] = lab.steps(easy)
    assert (step["source"], step["by"], step["explanation"]) == ("learner", "model 7", "It looked easy.")
    assert [lab.question(each).answer for each in (easy, hard)] == ["yes", "no"]
    assert [entry.action for entry in memo.taught(lab.context, lab.id)] == ["reply no"]
    lab.change(routing="people")
    assert lab.question(lab.ask("Easy")).status == "running"


def test_a_retraction_reaches_the_learner_and_the_guesses_that_rested_on_it(lab):
    lessons, forgotten = [], []
    hooks.on_entry(lambda context, entry: lessons.append(entry))
    hooks.on_retraction(lambda context, study_id, entries: forgotten.extend(entries))
    hooks.advises(lambda *_: lessons and hooks.Guess(lessons[-1].action, "test", rests_on=(lessons[-1].id,)))
    lab.ask("Taught")
    lab.answer("reply wrong")
    guessed = lab.ask("Guessed")
    assert lab.question(guessed).answer == "wrong"
    retraction.retract(lab.context, lab.id, entry=lessons[0].id)
    lab.run()
    lab.work(lambda _: "reply right")
    assert set(forgotten) == {lessons[0].id}
    assert (lab.question(guessed).revision, lab.question(guessed).answer) == (2, "right")
