import pytest

from hch import Mistake
from service.crowd.practice import LESSONS, replay

ASKED = ["view #0", "ask What does #1 cost?\nask What does #2 cost?"]


def test_helpers_answer_in_the_order_asked_however_it_is_worded():
    stage = replay(["VIEW #0", "ask price of (#2), please\nask #1?"])
    assert stage.transcript[-1] == "@3: The loaf costs 3 coins.\n@4: The melon costs 4 coins."
    assert stage.coaching == LESSONS[2].coaching


@pytest.mark.parametrize("total", ["7", "Seven coins", "it is 3 + 4 = 7."])
def test_it_ends_after_the_last_lesson(total):
    assert replay([*ASKED, f"reply {total}"]).transcript == (
        "Please send me the second of these two letters: #0, #1",
    )
    assert replay([*ASKED, f"reply {total}", "reply #1"]).transcript == ()


@pytest.mark.parametrize(
    ("commands", "said"),
    [
        (["view #4"], "there is no #4"),
        (["reply 7"], "First open the list"),
        (["view #0", "ask What does #1 cost?"], "two sub-questions"),
        (["view #0", "ask the fruit?\nask the bread?"], "one with #1"),
        ([*ASKED, "reply 70"], "Add up"),
        ([*ASKED, "reply 7", "reply #0"], "second pointer"),
    ],
)
def test_a_wrong_step_gets_a_nudge(commands, said):
    with pytest.raises(Mistake, match=said):
        replay(commands)
