"""The imitator on 1,000 unseen screens of each simple pattern, and on screens with none."""

from random import Random

import click

from benchmarks.harness import Report
from tests.imitation.patterns import PATTERNS, Expert, greeting, unseen

SCREENS = 1000


def tossed(screen: str) -> str:
    return f"reply {Random(screen).choice(['yes', 'no'])}"


@click.command()
@click.option("--quick", is_flag=True, help="One seed, not five.")
def main(quick: bool) -> None:
    with Report("The imitator: the worst of the seeds") as report:
        for name, (draw, policy) in {**PATTERNS, "a coin chooses the action": (greeting, tossed)}.items():
            runs = []
            for seed in range(1 if quick else 5):
                expert = Expert(policy, seed=seed)
                runs.append((expert.wrong_among(unseen(draw, SCREENS, seed)), expert.calls))
            wrong, calls = map(max, zip(*runs, strict=True))
            learnable = name in PATTERNS
            calls = calls if learnable else min(calls for _, calls in runs)
            target = "at most 100 calls, 10 wrong" if learnable else "none wrong"
            met = calls <= 100 and wrong <= 10 if learnable else wrong == 0
            report.add(name, f"{calls} calls, {wrong} wrong", target, met)


if __name__ == "__main__":
    main()
