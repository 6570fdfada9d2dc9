"""What a move has besides its fuel: the two sources, a random stream, and perhaps someone who watches."""

from collections.abc import Iterable, Sequence
from random import Random

from scheme.core.expander import Known

Row = tuple[object, object, list[bool]]  # An agent, its opponent, and whether it cooperates in each world.


class Watcher:
    """Is told what a move does, and can change nothing about it. This one pays no attention."""

    place: object = None  # Where it is among the runs. Each thread keeps its own.

    def enter(self, expression: object, fuel: int) -> None:
        """A `run` begins."""

    def leave(self, result: object) -> None:
        """The latest `run` ends, with the list that it returns."""

    def evaluate(self, expression: object) -> None:
        """An `eval` begins. It is a tail call, so it has no end of its own."""

    def room(self) -> int:
        """How many more characters of output it wants."""
        return 0

    def output(self, text: str) -> None:
        """The program has printed this."""

    def proof(self, rows: Iterable[Row]) -> None:
        """A modal agent has settled its move, which is in the first row."""

    def no_proof(self, source: object) -> None:
        """A modal agent falls back, since this source is no agent."""


NOBODY = Watcher()


class Setting:
    __slots__ = ("_seed", "drew_random", "known", "recent", "stream", "watcher")

    def __init__(self, seed: Sequence[object], known: list[Known], watcher: Watcher = NOBODY) -> None:
        self._seed = seed
        self.stream: Random | None = None  # Made at the first draw.
        self.drew_random = False
        self.known = known
        self.recent: list[Known] = []  # Programs that `run` and `eval` have analysed.
        self.watcher = watcher

    def draw(self) -> float:
        """Python promises this sequence, for a seed of version 2, in all its later releases."""
        self.drew_random = True
        if self.stream is None:
            self.stream = Random(" ".join(map(str, self._seed)))
        return self.stream.random()
