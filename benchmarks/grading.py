"""How often `grade` agrees with GSM8K's published verdicts, and how its time grows on hostile text.

FOLDER holds gsm8k-solutions.jsonl, from openai/grade-school-math (Cobbe and others, 2021).
"""

import json
import re
import timeit
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import click

from benchmarks.harness import Report
from hch.grading.verdicts import grade
from hch.turns import folded

Rule = Callable[[str, str], bool | None]
Case = tuple[str, str, bool]

TARGET = 0.99
LONG = 100_000
HOSTILE = [
    "9",
    "1,",
    "one ",
    "a",
    "(",
    "\\frac{",
    "\\boxed{1}",
    "$1",
    "*a",
    "<<=",
    "so ",
    "no\n",
    "\u0301\u0316",
]


def _exact(answer: str, known: str) -> bool:
    return folded(answer) == folded(known.rpartition("A: ")[2])


def _last_number(answer: str, known: str) -> bool:
    found, wanted = (re.findall(r"-?\d+(?:\.\d+)?", each.replace(",", "")) for each in (answer, known))
    return bool(found) and float(found[-1]) == float(wanted[-1])


def _cases(folder: Path) -> list[Case]:
    lines = (folder / "gsm8k-solutions.jsonl").read_text(encoding="utf-8").splitlines()
    return [
        (model["solution"], row["ground_truth"], model["is_correct"])
        for row in map(json.loads, lines)
        for model in row.values()
        if isinstance(model, dict)
    ]


def _agreement(rule: Rule, cases: list[Case]) -> tuple[float, str]:
    counts = Counter((rule(answer, known), label) for answer, known, label in cases)
    share = (counts[True, True] + counts[False, False]) / len(cases)
    errors = f'{counts[True, False]} false "right", {counts[False, True]} false "wrong"'
    return share, f"{share:.1%}: {errors}, {counts[None, True] + counts[None, False]} ungraded"


def _seconds(piece: str, length: int) -> float:
    text = piece * (length // len(piece))
    pairs = [(text, "18"), (text, "yes"), (text, "Paris"), ("18", text)]
    return min(timeit.repeat(lambda: [grade(*each) for each in pairs], number=1, repeat=2)) / len(pairs)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    cases = _cases(folder)
    unmarked = [(answer.rpartition("\nA: ")[0] or answer, known, label) for answer, known, label in cases]
    with Report(f"Agreement with the published verdicts on {len(cases):,} solutions") as report:
        report.add("exact text", _agreement(_exact, cases)[1])
        report.add("the last number", _agreement(_last_number, cases)[1])
        share, figure = _agreement(grade, cases)
        report.add("grade", figure, f"at least {TARGET:.0%}", share >= TARGET)
        report.add("without the line A: the last number", _agreement(_last_number, unmarked)[1])
        report.add("without the line A: grade", _agreement(grade, unmarked)[1])
        times = [(_seconds(piece, LONG), _seconds(piece, LONG // 10)) for piece in HOSTILE]
        growth = max(long / short for long, short in times)
        figure = f"{growth:.0f} times; at most {max(times)[0]:.2f} s for {LONG:,} characters"
        report.add("time on hostile text 10 times as long", figure, "under 20 times", growth < 20)


if __name__ == "__main__":
    main()
