"""Questions from asking to answer: routing, merging, caps, cancelling and failure."""

from tests.studies.lab import Lab, sum_of, summing


def test_a_question_is_decomposed_and_answered(context):
    lab = Lab(context)
    question = lab.ask(sum_of(1, 2, 3, 4), known="10")
    taken = lab.work(summing)
    done = lab.question(question)
    assert (done.status, done.answer, done.correct, done.turns) == ("answered", "10", True, 17)
    assert lab.sources(question) == {"person": taken, "memo": 17 - taken}
