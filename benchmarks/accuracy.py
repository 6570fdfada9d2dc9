"""Rehearsals at size 64: faultless overseers, then 5% of errors with 1 and with 3 answers a turn.

The memo is off, so that every turn is a fresh chance to slip and questions fail independently.
"""

import click

from benchmarks.harness import Report, fresh_cluster
from hch.tasks import TASKS
from parley.rehearsal.run import Plan, rehearse
from parley.rehearsal.scripted import Habits
from store.studies.settings import StudySettings

PARTICIPANTS = 8
CONDITIONS = [(0.0, 1), (0.05, 1), (0.05, 3)]  # The error rate, and the answers a turn.


@click.command(help=__doc__)
@click.option("--quick", is_flag=True, help="One question of size 8 for each task.")
@click.option("--questions", default=4, show_default=True, help="For each task and condition.")
def main(quick: bool, questions: int) -> None:
    size, questions = (8, 1) if quick else (64, questions)
    with Report(f"Right answers at size {size}") as report, fresh_cluster() as cluster:
        for error_rate, answers in CONDITIONS:
            settings = StudySettings(name="Accuracy", memo=False, answers_per_turn=answers)
            habits, label = Habits(error_rate=error_rate), f"{error_rate:.0%} errors, {answers} a turn"
            right = 0
            for task in TASKS:
                plan = Plan(task, settings, size, questions, PARTICIPANTS, habits)
                outcome = rehearse(cluster.context, cluster.url, plan)
                right += outcome.correct
                cost = f"{outcome.human_turns:,} turns, {outcome.seconds:.0f} s"
                report.add(f"{label}: {task}", f"{outcome.correct} of {questions}, {cost}")
            asked = questions * len(TASKS)
            verdict = () if error_rate else ("all", right == asked)
            report.add(f"{label}: all five", f"{right} of {asked}: {right / asked:.0%}", *verdict)


if __name__ == "__main__":
    main()
