"""The options that make the rules of a match."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import click

from parley.terminal import fuel
from scheme.tournament.payoffs import ON_FAILURE, OnFailure, Payoffs
from scheme.tournament.rules import Rules
from service.tournaments import limits

Command = Callable[..., Any]


def _parse_payoffs(ctx: click.Context, param: click.Parameter, value: str | None) -> Payoffs | None:
    if value is None:
        return None
    try:
        reward, sucker, temptation, punishment = map(float, value.replace(",", " ").split())
    except ValueError:
        raise click.BadParameter(f"'{value}' is not four numbers, such as 4,0,7,1.") from None
    payoffs = limits.payoffs_of([reward, sucker, temptation, punishment])
    if warning := payoffs.warning():
        click.echo(f"Warning: {warning}", err=True)
    return payoffs


def scoring(command: Command, *, defaults: bool = False) -> Command:
    """Without `defaults`, an option that is not given is None."""
    payoffs = click.option(
        "--payoffs",
        default="4,0,7,1" if defaults else None,
        show_default=True,
        metavar="R,S,T,P",
        callback=_parse_payoffs,
        help="A side's score for C against C, C against D, D against C, and D against D.",
    )
    on_failure = click.option(
        "--on-failure",
        type=click.Choice(ON_FAILURE, case_sensitive=False),
        default="zero" if defaults else None,
        show_default=True,
        help="If a move fails. " + " ".join(f"{name}: {words}." for name, words in ON_FAILURE.items()),
    )
    return payoffs(on_failure(command))


def options(command: Command) -> Command:
    """All that `read` takes, but for the seed and the repetitions."""
    command = scoring(fuel.language(command), defaults=True)
    for name, kind, default, words in [
        ("--ending", click.FloatRange(0, 1), 0, "The chance that a match ends after each round."),
        ("--noise", click.FloatRange(0, 1), 0, "The chance that a move is turned into the other."),
        ("--rounds", click.IntRange(1, limits.MAX_ROUNDS), 1, "Rounds in a match; with --ending, the most."),
    ]:
        command = click.option(name, type=kind, default=default, show_default=True, help=words)(command)
    return fuel.fuel(command)


def read(payoffs: Payoffs, on_failure: OnFailure, **settings: Any) -> Rules:
    rules = Rules(payoffs=replace(payoffs, on_failure=on_failure), **settings)
    limits.check_rounds(rules)
    return rules
