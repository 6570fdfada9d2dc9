import click

from parley.terminal import fuel as options
from scheme import describe_step
from scheme.tournament.match import play_match
from scheme.tournament.payoffs import Payoffs


@click.command()
@click.argument("a")
@click.argument("b")
@options.fuel
@options.seed
@click.option(
    "--repetition", type=click.IntRange(0), default=0, help="Which repetition to play, counted from 0."
)
@click.option("--trace", is_flag=True, help="Show whom each side simulated, and what it printed.")
def command(a: str, b: str, fuel: int, seed: int, repetition: int, trace: bool) -> None:
    """Play one match. A and B are program files, or names of examples such as mirror."""
    from service.examples import file_or_example

    (name_a, first), (name_b, second) = file_or_example(a), file_or_example(b)
    options.warn_if_slow()
    match = play_match(
        first, second, fuel=fuel, seed=seed, repetition=repetition, a_first=name_a <= name_b, trace=trace
    )
    if name_a == name_b and first.digest != second.digest:
        name_a, name_b = first.filename, second.filename
    scores = Payoffs().score(match.a.move, match.b.move)
    for side, score, me, them in zip(match, scores, (name_a, name_b), (name_b, name_a), strict=True):
        if side.move:
            click.echo(f"{me} plays {side.move} and scores {score}, using {side.fuel_used:,} fuel")
        else:
            click.echo(f"{me} fails and scores {score}: {side.error}")
        for step in side.trace or []:
            click.echo("  " * (step["indent"] + 1) + describe_step(step, me, them))
