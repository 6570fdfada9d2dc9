"""200 scripted participants at once against 10, each thinking for 1 to 3 s a turn.

Each crowd works for a fixed time on more questions than it can finish. A hasty one then finishes them, so
that the turns can be counted against what the questions need.
"""

import statistics
import time
from dataclasses import dataclass

import click

from benchmarks.harness import Report, fresh_cluster
from benchmarks.memo_savings import human_turns
from hch.tasks import instance
from parley.rehearsal.crowd import Crowd
from parley.rehearsal.scripted import Answer, Habits
from service.studies import questions, studies
from store.studies.records import NewQuestion
from store.studies.settings import StudySettings
from tests.support.cluster import RunningCluster
from tests.support.waiting import wait_for

THINKING = Habits(think=(1, 3))
TARGET = 5
WARM_UP_TURNS = 2  # Everybody starts in the same instant, which no real crowd does.


@dataclass(frozen=True)
class Run:
    timed: list[Answer]
    needed: int
    acknowledged: int
    wrong: int
    turns_a_second: float

    def p95(self, request: str) -> float:
        times = [1000 * getattr(each, f"{request}_seconds") for each in self.timed]
        return float(statistics.quantiles(times, n=20)[-1])


def run(cluster: RunningCluster, size: int, seconds: float) -> Run:
    context = cluster.context
    problems = [instance("permutation", 4, seed) for seed in range(size * max(2, int(seconds / 15)))]
    study_id = studies.create(context, StudySettings(name=f"{size} at once", memo=False, lease_seconds=15)).id
    ids = questions.add(context, study_id, [NewQuestion(each.question, each.answer) for each in problems])
    wait_for(lambda: studies.summary(context, study_id).open_turns == len(ids), every=0.5)
    with Crowd(context, cluster.url, study_id, size, THINKING) as crowd:
        time.sleep(seconds)
        crowd.check()
    with Crowd(context, cluster.url, study_id, 8, Habits()) as hasty:
        wait_for(lambda: not studies.summary(context, study_id).running_questions, seconds=600, every=0.5)
    return Run(
        timed=[answer for member in crowd.members for answer in member.acknowledged[WARM_UP_TURNS:]],
        needed=sum(map(human_turns, problems)),
        acknowledged=len(crowd.acknowledged) + len(hasty.acknowledged),
        wrong=sum(not questions.get(context, each).correct for each in ids),
        turns_a_second=len(crowd.acknowledged) / seconds,
    )


@click.command(help=__doc__)
@click.option("--quick", is_flag=True, help="30 participants, for 10 s.")
def main(quick: bool) -> None:
    size, seconds = (30, 10) if quick else (200, 40)
    with Report(f"{size} scripted participants against 10") as report, fresh_cluster() as cluster:
        few, many = run(cluster, 10, seconds), run(cluster, size, seconds)
        counts = f"{many.acknowledged:,} of {many.needed:,} needed, {many.wrong} answers wrong"
        is_exact = all(each.acknowledged == each.needed and not each.wrong for each in (few, many))
        report.add("turns acknowledged", counts, "none lost or given twice", is_exact)
        report.add("turns a second", f"{many.turns_a_second:.0f}, of {size / 2:.0f} with no delay at all")
        for request in ("claim", "submit"):
            ratio = many.p95(request) / few.p95(request)
            figure = f"{many.p95(request):.1f} ms against {few.p95(request):.1f} ms: {ratio:.1f} times"
            report.add(f"{request}, 95th percentile", figure, f"at most {TARGET} times", ratio <= TARGET)


if __name__ == "__main__":
    main()
