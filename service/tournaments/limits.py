"""What a tournament may be. Each check names the limit that it holds."""

import math
import unicodedata
from collections.abc import Mapping, Sequence

from scheme import MAX_FUEL, Program
from scheme.tournament.payoffs import Payoffs, plain
from scheme.tournament.rules import Rules
from store.errors import Refused
from store.tournaments.rosters import MAX_FIELD_CHARACTERS, MAX_PROGRAMS

MAX_REPETITIONS = 1000
MAX_MATCHES = 100_000_000
MAX_SEED = 2**63 - 1
MAX_NAME_LENGTH = 255
MAX_ENTRIES_EACH = 20
MAX_ENTRANTS = 10_000
MAX_DEADLINE_DAYS = 3650


def most_programs(rules: Rules) -> int:
    pairings = MAX_MATCHES // rules.repetitions
    return min(MAX_PROGRAMS, (math.isqrt(8 * pairings + 1) - 1) // 2)


def check_range(what: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise Refused(f"{what} must be from {least:,} to {most:,}.")


def check_rules(rules: Rules) -> None:
    check_range("The fuel", rules.fuel, 1, MAX_FUEL)
    check_range("The seed", rules.seed, 0, MAX_SEED)
    check_range("The number of repetitions", rules.repetitions, 1, MAX_REPETITIONS)


def check_field(programs: Mapping[str, Program], rules: Rules) -> None:
    if len(programs) > most_programs(rules):
        raise Refused(
            f"There are {len(programs):,} programs, and the limit is {most_programs(rules):,}: a tournament "
            f"has at most {MAX_PROGRAMS:,} programs and, with its repetitions, {MAX_MATCHES:,} matches."
        )
    if sum(len(program.text) for program in programs.values()) > MAX_FIELD_CHARACTERS:
        raise Refused(f"Together the programs are longer than {MAX_FIELD_CHARACTERS:,} characters.")
    for name in programs:
        _check_name("A program's name", name)


def tidy_name(what: str, typed: str) -> str:
    """A name as somebody typed it, with single spaces and composed accents."""
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    _check_name(what, name)
    return name


def payoffs_of(values: Sequence[float]) -> Payoffs:
    """From the reward, the sucker's payoff, the temptation and the punishment."""
    try:
        Payoffs(*values)
    except ValueError as error:
        raise Refused(str(error)) from error
    return Payoffs(*map(plain, values))


def _check_name(what: str, name: str) -> None:
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise Refused(f"{what} must have from 1 to {MAX_NAME_LENGTH} characters.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise Refused(f"{what} has a control character or is not UTF-8: {name!a}.")
