"""A mixed load that lasts as long as it is topped up: tournaments, and a study with scripted participants."""

import hashlib
import time
from collections import Counter
from dataclasses import dataclass

from hch.tasks import TASKS, instance
from parley.rehearsal.crowd import Crowd
from parley.rehearsal.scripted import Habits
from parley.terminal.waiting import patiently
from scheme import Program, read_program
from scheme.tournament.rules import Rules
from service.examples import example_programs
from service.studies import questions, studies
from service.tournaments import hosting, status, tables
from store.studies.records import NewQuestion
from store.studies.settings import StudySettings
from store.studies.tables import QUESTIONS, STEPS, TURNS
from tests.support.cluster import RunningCluster
from tests.support.waiting import wait_for

PARTICIPANTS = 6
QUESTION_SIZE = 6
RUNNING_QUESTIONS = 4
PROGRAMS = 24

_COUNTER = """(lambda (them)
  (let count ((n {steps}))
    (if (> n 0) (count (- n 1)) (if (< (random 100) {kindness}) 'C 'D))))"""


def field(number: int) -> dict[str, Program]:
    """The examples, and programs that burn fuel and then toss a coin, so that no match is cached."""
    texts = (_COUNTER.format(steps=4000 + 100 * n + number, kindness=4 * n) for n in range(PROGRAMS))
    return example_programs() | {f"counter-{n}": read_program(text) for n, text in enumerate(texts)}


@dataclass(frozen=True)
class Results:
    exports: list[str]  # The digest of each tournament's.
    answers: Counter[tuple[str, str]]  # Of a question and its answer.
    human_steps: int


class Load:
    def __init__(
        self, cluster: RunningCluster, think: tuple[float, float] = (0, 0), light: bool = False
    ) -> None:
        self.light = light
        self.context = cluster.context
        self.study = studies.create(self.context, StudySettings(name="Load", memo=False)).id
        self.crowd = Crowd(self.context, cluster.url, self.study, PARTICIPANTS, Habits(think))
        self.tournaments = 0
        self._asked = 0

    def top_up(self) -> None:
        """Add work unless plenty is left. It waits while Mongo is away."""
        self.crowd.check()
        last = self.tournaments and patiently(lambda: status.status(self.context, self._id(self.tournaments)))
        if not last or last.done > last.matches // 2:
            self.add_tournament()
        if self._running_questions() < RUNNING_QUESTIONS:
            self._asked += 1
            drawn = instance(TASKS[self._asked % len(TASKS)], 2 if self.light else QUESTION_SIZE, self._asked)
            self.add_question(drawn.question, drawn.answer)

    def add_tournament(self) -> None:
        number = self.tournaments = self.tournaments + 1
        rules = Rules(seed=number, repetitions=1 if self.light else 3)
        patiently(lambda: hosting.start(self.context, "Load", field(number), rules, self._id(number)))

    def add_question(self, text: str, known: str) -> None:
        patiently(lambda: questions.add(self.context, self.study, [NewQuestion(text, known)]))

    def progress(self) -> tuple[int, int]:
        """Two counts that never fall: matches played, and answers acknowledged."""
        matches = patiently(lambda: status.status(self.context, self._id(self.tournaments)).matches)
        left = sum(each.matches - each.done for each in patiently(lambda: status.unfinished(self.context)))
        return matches * self.tournaments - left, len(self.crowd.acknowledged)

    def finish(self) -> float:
        """Wait for all of the work. Returns how long that took."""
        start = time.monotonic()
        wait_for(self._is_finished, seconds=3000, every=0.2)
        return time.monotonic() - start

    def asked(self) -> list[dict[str, str]]:
        return list(self.context.db[QUESTIONS].find({"study": self.study}))

    def results(self) -> Results:
        exports = ("".join(tables.export(self.context, self._id(n + 1))) for n in range(self.tournaments))
        return Results(
            exports=[hashlib.sha256(each.encode()).hexdigest() for each in exports],
            answers=Counter((each["text"], each["answer"]) for each in self.asked()),
            human_steps=self.context.db[STEPS].count_documents({"study": self.study, "source": "person"}),
        )

    def miscounted(self) -> int:
        """How many answers were acknowledged and not stored once, or stored and never acknowledged."""
        turns = self.context.db[TURNS].find({"study": self.study}, {"answers": 1})
        stored = Counter(answer["claim"] for turn in turns for answer in turn["answers"])
        acknowledged = Counter(answer.claim_id for answer in self.crowd.acknowledged)
        return (stored - acknowledged).total() + (acknowledged - stored).total()

    def _is_finished(self) -> bool:
        self.crowd.check()
        unfinished = patiently(lambda: status.unfinished(self.context))
        failed = [each.failures for each in unfinished if each.state is status.State.FAILED]
        assert not failed, failed
        return not unfinished and not self._running_questions()

    def _running_questions(self) -> int:
        return patiently(lambda: studies.summary(self.context, self.study)).running_questions

    @staticmethod
    def _id(number: int) -> str:
        return f"load-{number}"
