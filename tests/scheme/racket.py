"""Expressions whose values Racket has given. `python -m benchmarks.racket` asks it again."""

from pathlib import Path
from random import Random

from tests.scheme.running import value

ANSWERS = Path(__file__).with_name("racket-answers.txt")  # Rows of `expression ==> answer`.


def our_answer(expression):
    answer = value(expression, 10**7)
    return "error" if answer.startswith('(error "') else answer


def random_match(seed):
    """A search with a random pattern. Racket refuses to repeat what could be empty, so that is left out."""
    choose = Random(seed).choice

    def solid(depth):
        if depth == 0:
            return choose(["a", "b", "a", ".", "[ab]", "[^a]", "\\\\w", "\\\\s"])
        inner, other = some(depth - 1), some(depth - 1)
        return choose([f"({inner})", f"(?:{inner}|{other})", f"({inner}|{other})", solid(0), solid(0)])

    def some(depth):
        maybe = solid(depth) + choose(["*", "?", "*?", "??", "{0,2}"])
        edge = choose(["^", "$", "\\\\b", f"(?={solid(depth)})", f"(?!{solid(0)})", f"(?<={solid(0)})"])
        needed = solid(depth) + choose(["", "", "", "+", "+?", "{2}", "{1,}"])
        return choose(["", "", maybe, maybe, edge]) + needed + choose(["", "", maybe])

    text = "".join(choose("aaabbc ") for _ in range(choose(range(12))))
    return f'(regexp-match-positions #px"{some(choose([0, 1, 1, 2]))}" "{text}")'
