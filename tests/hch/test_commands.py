import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hch import HCH, Message, Mistake, escape, parse_message
from hch.commands import Commands
from hch.grammar import MAX_ASKS, MAX_LENGTH, MAX_NESTING
from hch.history import History
from hch.messages import MAX_WRITTEN
from tests.hch.scripts import play, typing

AWKWARD = st.text(st.sampled_from("\\#@()n01 \n\té漢$"), max_size=12) | st.text(max_size=12)
MESSAGES = st.recursive(
    AWKWARD, lambda inner: st.lists(inner, max_size=4).map(lambda p: Message.of(*p)), max_leaves=8
)
FORM = Commands(History().add(HCH(typing()[0]), Message.of("x")))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(MESSAGES)
@pytest.mark.slow
def test_a_written_message_reads_back_the_same(part):
    message = Message.of(part)
    assert parse_message(str(message)) == message


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(MESSAGES, max_size=4))
def test_a_screen_typed_back_is_the_same_message(parts):
    message = Message.of("<", *parts, ">")
    agent, screens = typing("reply ok")
    HCH(agent).act(message)
    reply, _ = HCH(typing(f"reply {screens[0]}")[0]).act(message)
    assert reply == message


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(["", "ask", "view", "reply", "reflect", "ask@", "ask$"]), AWKWARD)
def test_any_text_is_an_action_or_a_mistake_that_says_where(verb, rest):
    try:
        action = FORM.check(verb + rest)
    except Mistake as mistake:
        assert str(mistake).startswith(("Column ", "Line "))
    else:
        assert FORM.check(action) == action


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        ("  RePlY  yes \r\n", "yes"),
        ("return 42", "42"),
        ("reply C# at a@b.org, 5$ \\o/", "C# at a@b.org, 5$ \\o/"),
        (r"reply \#1 \@2 \(x\)", r"\#1 \@2 \(x\)"),
        (r"reply one\ntwo", r"one\ntwo"),
        ("reply Привет\t世界 ٣", "Привет\t世界 ٣"),
        ("reply #0", "two"),
        ("reply#0", "two"),
        ("reply #0.", "(two)."),
        (r"reply #0\1", "(two)1"),
    ],
)
def test_replies(command, reply):
    assert play("what is (two)?", command)[0] == reply


@pytest.mark.parametrize(
    ("action", "says"),
    [
        ("", "Column 1: expected view, ask, reply or reflect"),
        ("asking for help", "Column 1: expected view, ask"),
        ("  view 1", "Column 8: expected a pointer after view"),
        ("view #1 #1", "Column 8: expected the end"),
        ("view #9", "Column 6: there is no #9. The last pointer shown is number 1."),
        ("view #0", "there is no #0: @0 is an agent"),
        ("view @0", "cannot be viewed, but try ask@0"),
        ("ask@1 why?", "there is no @1: #1 is a message"),
        ("ask@ why?", "a number after @"),
        ("ask$x why?", "a number after $"),
        ("ask", "a question after ask"),
        ("reply  ", "an answer after reply"),
        ("reflect now", "the end of the command"),
        ("reply (a (b)", "Column 7: this ( is never closed"),
        ("ask a\n\nask b)", "Line 3, column 6: this ) closes nothing"),
        ("ask a\nview #1", "Line 2: only asks can share a turn"),
        ("reply a\nb", r"write \n for a line break"),
        pytest.param("view #" + "9" * 5000, "at most 12 digits", id="number"),
        pytest.param("ask a\n" * (MAX_ASKS + 1), "256 asks at most", id="asks"),
        pytest.param("reply " + "(" * (MAX_NESTING + 1), "nest 1,000 deep", id="nesting"),
        pytest.param("reply " + "a" * MAX_LENGTH, "the limit is 500,000", id="length"),
    ],
)
def test_a_mistake_says_where_and_why(action, says):
    with pytest.raises(Mistake) as caught:
        FORM.check(action)
    assert says in str(caught.value)


def test_a_question_has_no_pointers_to_name():
    with pytest.raises(Mistake, match=r"Column 9: there is no #1. Write \\#1"):
        parse_message("What is #1?")
    assert parse_message(escape("What is #1? :)")).parts == ("What is #1? :)",)


def test_the_deepest_nesting_is_read_hashed_and_written():
    text = "(" * MAX_NESTING + "x" + ")" * MAX_NESTING
    assert str(parse_message(text)) == text
    assert parse_message(text) == parse_message(text)


def test_a_message_that_unfolds_without_end_is_cut():
    message = Message.of("x" * 1000)
    for _ in range(100):
        message = Message.of(message, message)
    assert str(message)[MAX_WRITTEN:] == " [cut at 1,000,000 characters]"
