"""What a tournament may be. Each check names the limit that it holds."""

import math
import unicodedata
from collections.abc import Mapping, Sequence

from scheme import LANGUAGE_VERSIONS, MAX_FUEL, Program
from scheme.tournament.payoffs import OnFailure, Payoffs, plain
from scheme.tournament.rules import MAX_FIELD_CHARACTERS, MAX_PROGRAMS, Rules
from store.errors import Refused

MAX_REPETITIONS = 1000
MAX_MATCHES = 100_000_000
MAX_ROUNDS = 10_000
MAX_ROUNDS_IN_ALL = 1_000_000_000
MAX_MATCH_FUEL = 2_000_000_000  # For one side, over all rounds.
MAX_SEED = 2**63 - 1
MAX_NAME_LENGTH = 255
MAX_ENTRIES_EACH = 20
MAX_ENTRANTS = 10_000
MAX_LINKS = 100  # That an entrant makes for themselves.
MAX_DEADLINE_DAYS = 3650


def most_programs(rules: Rules) -> int:
    pairings = min(MAX_MATCHES, MAX_ROUNDS_IN_ALL // rules.rounds) // rules.repetitions
    return min(MAX_PROGRAMS, (math.isqrt(8 * pairings + 1) - 1) // 2)


def check_range(what: str, value: float, least: int, most: int) -> None:
    if not least <= value <= most:
        raise Refused(f"{what} must be from {least:,} to {most:,}.")


def check_rules(rules: Rules) -> None:
    check_range("The fuel", rules.fuel, 1, MAX_FUEL)
    check_range("The seed", rules.seed, 0, MAX_SEED)
    check_range("The number of repetitions", rules.repetitions, 1, MAX_REPETITIONS)
    check_range("The language's version", rules.language, min(LANGUAGE_VERSIONS), max(LANGUAGE_VERSIONS))
    check_rounds(rules)


def check_rounds(rules: Rules) -> None:
    check_range("The number of rounds", rules.rounds, 1, MAX_ROUNDS)
    check_range("The noise", rules.noise, 0, 1)
    check_range("The chance of ending", rules.ending, 0, 1)
    if rules.ending and rules.rounds == 1:
        raise Refused("A chance of ending needs more than one round. Give the most rounds that a match has.")
    if rules.fuel * rules.rounds > MAX_MATCH_FUEL:
        raise Refused(f"The fuel times the number of rounds must be at most {MAX_MATCH_FUEL:,}.")


def check_field(programs: Mapping[str, Program], rules: Rules) -> None:
    check_rules(rules)
    if len(programs) > most_programs(rules):
        raise Refused(
            f"There are {len(programs):,} programs, and the limit is {most_programs(rules):,}: a tournament "
            f"has at most {MAX_PROGRAMS:,} programs and, with its repetitions, {MAX_MATCHES:,} matches "
            f"and {MAX_ROUNDS_IN_ALL:,} rounds."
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


def payoffs_of(values: Sequence[float], on_failure: OnFailure = "zero") -> Payoffs:
    """From the reward, the sucker's payoff, the temptation and the punishment."""
    reward, sucker, temptation, punishment = values
    try:
        Payoffs(reward, sucker, temptation, punishment)
    except ValueError as error:
        raise Refused(str(error)) from error
    return Payoffs(plain(reward), plain(sucker), plain(temptation), plain(punishment), on_failure)


def _check_name(what: str, name: str) -> None:
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise Refused(f"{what} must have from 1 to {MAX_NAME_LENGTH} characters.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise Refused(f"{what} has a control character or is not UTF-8: {name!a}.")
