import pytest

from scheme import MAX_ENTRY_CHARS, ReadError, read_program
from scheme.limits import MAX_NESTING
from tests.scheme.running import table, value

SPELLINGS = r"""
[a {b} (c . d) (e . (f))] ==> (a (b) (c . d) (e f))
(`a ,b ,@c 'd) ==> ((quasiquote a) (unquote b) (unquote-splicing c) (quote d))
(a #| b #| c |# d |# e #;(f g) #; #; h i j) ==> (a e j)
(a . #;b c) ==> (a . c)
(1 +1 -0 1. .5 -1.5e2 1/4 #xFF #b-101 #e1.0 1E3) ==> (1 1 0 1 0.5 -150 0.25 255 -5 1 1000)
(+inf.0 -inf.0 +nan.0 1e400 1e21 1.5e-7) ==> (+inf.0 -inf.0 +nan.0 +inf.0 1000000000000000000000 1.5e-7)
(#t #f #true #false) ==> (#t #f #t #f)
(#\a #\A #\( #\space #\newline #\x41 #\λ #\;) ==> (#\a #\A #\( #\space #\newline #\A #\λ #\;)
"a\"b\\c\n\t\x41;" ==> "a\"b\\c\n\tA"
(|a b| || |1| |abc| Abc λ) ==> (|a b| || |1| abc Abc λ)
(a"b"c'd) ==> (a "b" c (quote d))
"""


@pytest.mark.parametrize(("text", "printed"), table(SPELLINGS))
def test_spelling(text, printed):
    assert value(f"'{text}") == printed


NOT_NUMBERS = "inf nan infinity -inf NaN 1_000 1e 1e+ 0x10 ١٢ + - ... 1+ 1.2.3 1/0 e5"


@pytest.mark.parametrize("word", NOT_NUMBERS.split())
def test_what_is_not_a_scheme_number_is_a_symbol(word):
    assert value(f'(list (symbol? \'{word}) (string->number "{word}"))') == "(#t #f)"


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("(a\n  (b", "2:3: this ( is never closed"),
        ("a)", "1:2: this ) closes nothing"),
        ("(a\r\n\t[b)", "2:4: this ) does not match the [ at line 2, column 2"),
        ('(a "b)', '1:4: this " is never closed'),
        ("a #| b", "1:3: this #| is never closed"),
        ("(a ')", "1:4: this ' has nothing after it"),
        ("(. a)", "1:2: a dot may stand only before the last datum of a list"),
        ("(a . b c)", "1:9: a dot must have exactly one datum between it and the closing bracket"),
        ('"a\\qb"', "1:3: unknown escape \\q"),
        ('"\\xD800;"', "1:2: unknown escape \\xD800;"),
        ("#\\spice", "1:1: unknown character #\\spice"),
        ("#(1 2)", "1:1: there are no vectors here; use a list"),
        ("#0=(a)", "1:1: unknown syntax #0="),
        ("(a \x01)", "1:4: the character U+0001 is not allowed here"),
    ],
)
def test_an_error_gives_file_line_and_column(text, error):
    with pytest.raises(ReadError) as raised:
        read_program(text, "a.scm")
    assert str(raised.value) == f"a.scm:{error}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(" * 100_000, "nested too deeply"),
        ("'" * 100_000, "nested too deeply"),
        ("a " * 2_500_000, "too long"),
    ],
    ids=["brackets", "quotes", "5 MB"],
)
def test_past_a_limit_is_refused(text, cause):
    with pytest.raises(ReadError, match=cause):
        read_program(text)


def test_up_to_the_limits_is_read_and_run():
    assert value("(- " * MAX_NESTING + "1" + ")" * MAX_NESTING) == "1"
    assert read_program("1".ljust(MAX_ENTRY_CHARS)).digest == read_program("1").digest
