"""The imitator's model: it repeats a lesson on the same transcript, and follows a rule on a new one.

Rules are made when a guess needs them, from the lessons in use and nothing else. So a lesson that is
forgotten leaves no trace, and the lessons are all that there is to save.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from hch.cache import Cache
from hch.history import Transcript
from hch.imitation.audits import PROVED
from hch.imitation.learning import Guess, Lesson, Model, as_transcript
from hch.imitation.rules import Rule
from hch.imitation.scenes import Facts, Scene, line_of
from hch.imitation.suggestions import Precedents
from hch.imitation.templates import Example
from hch.imitation.views import MAX_CHARACTERS, MAX_LINES, VIEWS, Group, View

SEEDS_FOR_A_GUESS = 3
SEEDS_FOR_CANDIDATES = 32
ENOUGH_EVIDENCE = 8


@dataclass(frozen=True)
class Proposal:
    action: str
    evidence: int
    rule: Rule
    scene: Scene
    facts: Facts

    def guess(self, against: int = 0) -> Guess:
        """The confidence is Laplace's rule of succession: 8 examples give 0.9. With none it is 0."""
        evidence = max(0, self.evidence - against)
        confidence = (evidence + 1) / (evidence + 2) if evidence else 0.0
        lessons = tuple(example.lesson_id for example in self.rule.right)
        return Guess(
            self.action,
            confidence,
            self.rule.explain(self.scene, self.facts),
            lessons,
            {PROVED: max(0, evidence - 8)},
        )


class RuleModel(Model):
    """Uses the last lesson on each transcript, and with a `capability` only that many, the newest."""

    def __init__(self, capability: int | None = None) -> None:
        super().__init__()
        self.capability = capability
        self._in_use: dict[str, str] = {}
        self._groups: dict[Hashable, Group] = {}
        self._guesses = Cache[Guess | None]()
        self._candidates = Cache[list[Guess]]()
        self._clock = count()

    def learn(self, lesson_id: str, lesson: Lesson) -> None:
        super().learn(lesson_id, lesson)
        if lesson.kind == "action":
            self._use(lesson_id, lesson)

    def forget(self, lesson_id: str) -> None:
        super().forget(lesson_id)
        for cleared in (self._in_use, self._groups, self._guesses, self._candidates):
            cleared.clear()
        for each, lesson in self.lessons.items():
            if lesson.kind == "action":
                self._use(each, lesson)

    def guess(self, transcript: Transcript | Sequence[str]) -> Guess | None:
        whole = as_transcript(transcript)
        return self._guesses.of(whole.digest, lambda: self._recall(whole) or self._infer(whole))

    def candidates(self, transcript: Transcript | Sequence[str]) -> list[Guess]:
        """Each action that a template gives here, even outside its condition. The model's guess is first."""
        whole = as_transcript(transcript)
        return list(self._candidates.of(whole.digest, lambda: self._find_candidates(whole)))

    def suggest(self, transcript: Transcript | Sequence[str], n: int) -> list[Guess]:
        whole = as_transcript(transcript)
        precedents = Precedents({each: self.lessons[each] for each in self._in_use.values()})
        best = [each for each in super().suggest(whole, n) if each.confidence > 0.5]
        return list({each.action: each for each in [*best, *precedents.suggest(whole[-1])]}.values())[:n]

    def _find_candidates(self, transcript: Transcript) -> list[Guess]:
        guesses = {best.action: best} if (best := self.guess(transcript)) else {}
        proposals = [each for view in self._proposals(transcript, SEEDS_FOR_CANDIDATES) for each in view]
        for proposal in sorted(proposals, key=_strength, reverse=True):
            if proposal.action not in guesses:
                guesses[proposal.action] = proposal.guess()
        return list(guesses.values())

    def _use(self, lesson_id: str, lesson: Lesson) -> None:
        self._guesses.clear()
        self._candidates.clear()
        if lesson.transcript.digest in self._in_use:
            self._drop(lesson.transcript.digest)
        self._in_use[lesson.transcript.digest] = lesson_id
        order, turns = next(self._clock), len(lesson.transcript)
        for view, key, scene in _scenes(lesson.transcript, lesson.action):
            example = Example(lesson_id, order, turns, scene, view.facts(scene), line_of(lesson.action))
            self._groups.setdefault(key, Group(view)).add(example)
        if self.capability is not None and len(self._in_use) > self.capability:
            self._drop(next(iter(self._in_use)))

    def _drop(self, digest: str) -> None:
        lesson_id = self._in_use.pop(digest)
        lesson = self.lessons[lesson_id]
        for _, key, _ in _scenes(lesson.transcript, lesson.action):
            self._groups[key].remove(lesson_id)

    def _recall(self, transcript: Transcript) -> Guess | None:
        if (lesson_id := self._in_use.get(transcript.digest)) is None:
            return None
        action = self.lessons[lesson_id].action
        return Guess(action, 1.0, "An example had this very transcript, and this action.", (lesson_id,))

    def _infer(self, transcript: Transcript) -> Guess | None:
        """Looser views are tried until there is enough evidence. That for another action counts against."""
        proposals: list[Proposal] = []
        for more in self._proposals(transcript, SEEDS_FOR_A_GUESS):
            proposals += more
            if any(each.evidence >= ENOUGH_EVIDENCE for each in more):
                break
        if not proposals:
            return None
        best = max(proposals, key=_strength)
        return best.guess(max((each.evidence for each in proposals if each.action != best.action), default=0))

    def _proposals(self, transcript: Transcript, seeds: int) -> Iterator[list[Proposal]]:
        for view, key, scene in _scenes(transcript):
            if key in self._groups:
                rules = self._groups[key].rules(view.facts(scene), seeds)
                yield [proposal for rule in rules for proposal in _apply(rule, view, scene)]


def _apply(rule: Rule, view: View, scene: Scene) -> list[Proposal]:
    facts, actions, evidence = view.facts(scene), rule.template.actions(scene), 0
    if len(actions) == 1 and view.trusts(rule):
        narrowed = rule.around(facts)
        if evidence := narrowed.evidence(facts):
            rule = narrowed
    return [Proposal(action, evidence, rule, scene, facts) for action in actions]


def _strength(proposal: Proposal) -> tuple[int, int]:
    return proposal.evidence, len(proposal.rule.right)


def _scenes(transcript: Transcript, action: str = "") -> Iterator[tuple[View, Hashable, Scene]]:
    """The transcript in each view that can show it, with the key of its group there."""
    length = len(transcript)
    tail = [transcript[index] for index in range(max(0, length - MAX_LINES), length)]
    scenes: dict[int, Scene] = {}
    for view in VIEWS:
        if len(action) <= MAX_CHARACTERS and (lines := view.show(tail, length)):
            if len(lines) not in scenes:
                scenes[len(lines)] = Scene(lines)
            yield view, view.key(lines), scenes[len(lines)]
