"""Reads transcripts by what the lessons so far have shown of the teachers' language."""

from collections import Counter
from collections.abc import Hashable, Sequence

from hch.cache import Cache
from hch.imitation.lines import NUMBER, WORD, Line
from hch.imitation.quotations import Quotations
from hch.imitation.situations import Situation
from hch.imitation.sources import Supply
from hch.imitation.vocabulary import Vocabulary

MAX_COMPARED = 4
MAX_ROWS = 2
MAX_TRIES = 3

Shape = tuple[str, int]
"""A wording, and how many values it has."""


class Reader:
    """`version` changes whenever some lesson may be read differently.

    - `wrappers` are the wordings of replies that have carried a value worked out, or had from a helper.
    - `handed_on` has the values that teachers pass to helpers, each as a wording, a kind and a position.
    - Wordings that put the same values in different orders are read in one. That claims nothing about their
      meaning, and lets one rule serve them all.
    """

    def __init__(self) -> None:
        self.wrappers = frozenset[str]()
        self.handed_on: set[tuple[str, str, int]] = set()
        self._vocabulary, self._quotations = Vocabulary(), Quotations()
        self._carried = Counter[str]()
        self._tries = Counter[tuple[Shape, Shape]]()
        self._orders: dict[Shape, tuple[Shape, Sequence[int]]] = {}
        self._earlier: dict[Hashable, dict[str, tuple[Sequence[str], str]]] = {}
        self._lines, self._read_at, self._joins = Cache[Line](), 0, 0

    @property
    def version(self) -> int:
        return self._vocabulary.version + self._quotations.version + self._joins

    def line(self, text: str) -> Line:
        if self._read_at != self.version:
            self._lines, self._read_at = Cache(), self.version
        return self._lines.of(
            text, lambda: self._in_order(self._quotations.read(self._vocabulary.read(text)))
        )

    def lines(self, text: str) -> list[Line]:
        return [self.line(each) for each in text.split("\n")]

    def situation(self, turns: Sequence[str]) -> Situation:
        return Situation([self.lines(each) for each in turns])

    def learn(self, turns: Sequence[str], action: str) -> None:
        supply = Supply(self.situation(turns))
        screens = [each.text for each in supply.situation.screens.values()]
        self._vocabulary.learn(screens, action.split("\n"), lambda word: bool(supply.sources(word)))
        self._quotations.learn(
            *(list(map(self._vocabulary.read, each)) for each in (screens, action.split("\n")))
        )
        situation = self.situation(turns)
        for row, line in enumerate(self.lines(action)):
            if line.asks:
                self._note_handed_on(situation, line)
            if line.answers and any(each.text.casefold() not in situation.given for each in line.values):
                self._carried[line.wording] += 1
                if self._carried[line.wording] == 2:
                    self.wrappers |= {line.wording}
            if line.has_an_order and row < MAX_ROWS:
                where = tuple(
                    (place, each.wording) for place, each in situation.screens.items() if each.has_an_order
                )
                earlier = self._earlier.setdefault((where, len(turns), row, line.verb, len(line.values)), {})
                for their_turns, text in list(earlier.values())[-MAX_COMPARED:]:
                    self._line_up(their_turns, self.line(text), turns, line)
                earlier[line.wording] = turns, line.text

    def _note_handed_on(self, situation: Situation, ask: Line) -> None:
        sent = {each.text for each in ask.literals}
        for place, text in situation.values(NUMBER) + situation.values(WORD):
            if text in sent:
                self.handed_on.add((situation.lines[place.line].wording, place.kind, place.nth))

    def _line_up(self, their_turns: Sequence[str], theirs: Line, turns: Sequence[str], ours: Line) -> None:
        """After screens worded alike, two values that can be got in the same way play the same part."""
        (family, order), (our_family, our_order) = self._standard(theirs), self._standard(ours)
        if (
            family == our_family
            or len(order) != len(our_order)
            or self._tries[family, our_family] == MAX_TRIES
        ):
            return
        self._tries[family, our_family] += 1
        then, now = Supply(self.situation(their_turns)), Supply(self.situation(turns))
        ways = [now.ways(ours.values[index].text).plain for index in our_order]
        matches = [
            [at for at, each in enumerate(ways) if each & then.ways(theirs.values[index].text)]
            for index in order
        ]
        if sorted(matches) == [[at] for at in range(len(ways))]:
            self._orders.setdefault(our_family, (our_family, range(len(ways))))
            for shape, (kin, each) in self._orders.items():
                if kin == our_family:
                    self._orders[shape] = family, [each[at] for [at] in matches]
            self._joins += 1

    def _standard(self, line: Line) -> tuple[Shape, Sequence[int]]:
        """The first of the line's family, and the order of the line's values that matches it."""
        shape = line.wording, len(line.values)
        return self._orders.get(shape, (shape, range(len(line.values))))

    def _in_order(self, line: Line) -> Line:
        order = list(self._standard(line)[1])
        return line if order == sorted(order) else Line(line.text, line.keys, order)
