from collections.abc import Sequence
from typing import Any

import click

from parley.terminal import fuel
from parley.terminal import rules as rule_options
from scheme.tournament.payoffs import written
from scheme.tournament.replay import replay

ROUNDS_IN_A_LINE = 50
_COLOURS = {"C": "blue", "D": "yellow", "F": "red"}


@click.command()
@click.argument("a")
@click.argument("b")
@rule_options.options
@fuel.seed
@click.option(
    "--repetition", type=click.IntRange(0), default=0, help="Which repetition to play, counted from 0."
)
@click.option("--trace", is_flag=True, help="Show whom each side simulated, and what it printed.")
@click.option("--from-round", type=click.IntRange(1), default=1, help="Where the trace starts.")
def command(a: str, b: str, repetition: int, trace: bool, from_round: int, **settings: Any) -> None:
    """Play one match. A and B are program files, or names of examples such as mirror."""
    from service.examples import file_or_example

    rules = rule_options.read(**settings)
    (name_a, first), (name_b, second) = (file_or_example(each, rules.rounds) for each in (a, b))
    fuel.warn_if_slow()
    names = (name_a, name_b)
    if name_a == name_b and first.digest != second.digest:
        names = (first.filename, second.filename)
    sides = replay((first, second), names, rules, repetition, name_a <= name_b, from_round if trace else None)
    moves = [rules.letters(side["move"]) for side in sides]
    for name, side, score in zip(names, sides, rules.payoffs.totals(*moves), strict=True):
        click.echo(f"{name} {_result(side, written(score), rules.rounds > 1)}")
        for line in side["trace"]:
            click.echo("  " * (line["indent"] + 1) + line["text"])
    if rules.rounds > 1:
        _draw(names, moves)


def _result(side: dict[str, Any], score: str, repeated: bool) -> str:
    using = f"using {side['fuel']:,} fuel"
    if repeated:
        rounds = f"{len(side['move']):,} round{'s' * (len(side['move']) > 1)}"
        return f"scores {score} in {rounds}, {using}" + (side["error"] and f"; it fails in {side['error']}")
    if side["error"]:
        return f"fails and scores {score}: {side['error']}"
    turned = " (turned by noise)" if side["turned"] else ""
    return f"plays {side['move']}{turned} and scores {score}, {using}"


def _draw(names: Sequence[str], moves: Sequence[str]) -> None:
    for start in range(0, len(moves[0]), ROUNDS_IN_A_LINE):
        click.echo(f"\nfrom round {start + 1:,}")
        for name, letters in zip(names, moves, strict=True):
            shown = (click.style(each, _COLOURS[each]) for each in letters[start : start + ROUNDS_IN_A_LINE])
            click.echo(f"{''.join(shown)}  {name}")
