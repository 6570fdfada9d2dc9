"""Short ways to run Scheme in a test."""

from scheme import Session, read_program
from scheme.tournament.match import play_match


def line(text, fuel=100_000):
    """The last expression's `(remaining value)`."""
    return list(Session(fuel).run(text))[-1]


def value(text, fuel=100_000):
    return line(text, fuel).split(" ", 1)[1][:-1]


def cost(text, fuel=100_000):
    return fuel - int(line(text, fuel)[1:].split()[0])


def play(a, b="(lambda (me them) 'C)", **options):
    return play_match(read_program(a), read_program(b), **options)


def table(text):
    """Rows written as `expression ==> expected`."""
    return [tuple(part.strip() for part in row.split(" ==> ")) for row in text.strip().split("\n") if row]
