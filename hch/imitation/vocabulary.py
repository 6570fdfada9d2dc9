"""Which words are wording and which are values. It is all learnt, from how the teachers use them.

- A word is wording if a teacher came up with it, when no screen held it.
- So is one that keeps turning up in the questions and data, and that nothing else has stood in for.
- So is one of a few that teachers repeat at some times and leave out at others.
- Any other word is a value, as numbers and pointers are.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from rapidfuzz.distance import OSA

from hch.imitation.lines import PUNCTUATION, SENT, WORD, Line, split

RECURS = 3
OPEN_AFTER = 5
"""A place takes any value once it has had this many."""

SLIPS = 8
"""One lesson in so many may go against the rest."""

MAX_FILLERS = 12
MAX_BESIDE = 32

Keys = tuple[str, ...]
Between = tuple[str, str]
"""A place in a line, known by the tokens on either side."""


class Vocabulary:
    """`version` goes up whenever some line may be read differently."""

    def __init__(self) -> None:
        self.version = 0
        self._met: set[str] = set()
        self._own: dict[str, set[Between]] = {}
        self._unshown = Counter[tuple[Between, str]]()
        self._given = Counter[str]()
        self._swapped: set[str] = set()
        self._open: set[str] = set()
        self._optional: set[str] = set()
        self._choices: dict[tuple[str, str, int], list[int]] = {}
        self._fillers: dict[Between, list[str]] = {}
        self._beside: dict[tuple[int, str], list[str]] = {}

    def learn(self, screens: Sequence[str], action: Sequence[str], is_derived: Callable[[str], bool]) -> None:
        """Take in a lesson's lines. `is_derived` says whether a word can be made from the screens' values."""
        for text in screens:
            if text not in self._met:
                self._meet(text)
        shown = {key for text in screens for key in self._keys(text)}
        for text in action:
            self._note_own(text, shown, is_derived)
            self._place(text)
        if len(action) == 1 and len(split(action[0])[1]) > 1:
            self._note_choices(shown - self._own.keys(), action[0], len(screens))

    def is_open(self, key: str) -> bool:
        """Whether a word has stood where any value may."""
        return key in self._open

    def _is_wording(self, key: str) -> bool:
        if key in PUNCTUATION or key in self._own:
            return True
        return (self._given[key] >= RECURS and key not in self._swapped) or (
            key in self._optional and key not in self._open
        )

    def _note_own(self, text: str, shown: set[str], is_derived: Callable[[str], bool]) -> None:
        """A word that keeps coming in one place, where few others do, is derived only by chance."""
        for token, (place, key) in zip(split(text)[1], _places(self._keys(text)), strict=True):
            if token.kind == WORD and key not in shown and place not in self._own.get(key, ()):
                self._unshown[place, key] += 1
                keeps_coming = self._unshown[place, key] >= RECURS and not self._is_open(place)
                if keeps_coming or not is_derived(token.text):
                    self.version += key not in self._own or self._is_open(place)
                    self._own.setdefault(key, set()).add(place)

    def _is_open(self, place: Between) -> bool:
        return sum(each not in self._own for each in self._fillers.get(place, ())) >= OPEN_AFTER

    def _is_visiting(self, place: Between, key: str) -> bool:
        """Whether a word that is wording elsewhere stands where values do."""
        return key.isalpha() and place not in self._own.get(key, ()) and self._is_open(place)

    def _note_choices(self, shown: set[str], action: str, depth: int) -> None:
        said = self._keys(action)
        for key in shown - self._optional - self._open - {"0", "#", "@"}:
            counts = self._choices.setdefault((key, split(action)[0], depth), [0, 0])
            counts[key in said] += 1
            if min(counts) > 1:
                self._optional.add(key)
                self.version += 1

    def read(self, text: str) -> Line:
        pairs = zip(split(text)[1], _places(self._keys(text)), strict=True)
        return Line(
            text,
            [
                key
                if token.kind == WORD and self._is_wording(key) and not self._is_visiting(place, key)
                else None
                for token, (place, key) in pairs
            ],
        )

    def _keys(self, text: str) -> Keys:
        return tuple(self._meant(*each) for each in _places([token.key for token in split(text)[1]]))

    def _meant(self, place: Between, key: str) -> str:
        """A new word that is a slip away from the wording usual beside its neighbours is that wording."""
        if key in self._own or key in self._given or not key.isalpha():
            return key
        usual = (each for side in enumerate(place) for each in self._beside.get(side, ()))
        return next((each for each in usual if _is_typo(key, each) and self._is_wording(each)), key)

    def _meet(self, text: str) -> None:
        """What another agent sent is no news about a word: it may only be handing a value on."""
        self._met.add(text)
        if split(text)[0] != SENT:
            for key in dict.fromkeys(self._keys(text)):
                self._given[key] += 1
                if self._given[key] == RECURS and key not in self._swapped:
                    self.version += 1
        self._place(text)

    def _place(self, text: str) -> None:
        for place, key in _places(self._keys(text)):
            for side in enumerate(place) if self._is_wording(key) else ():
                if len(beside := self._beside.setdefault(side, [])) < MAX_BESIDE and key not in beside:
                    beside.append(key)
                    self.version += 1
            fillers = self._fillers.setdefault(place, [])
            if key in fillers or key in PUNCTUATION or (self._is_wording(key) and self._is_open(place)):
                continue
            rivals = [each for each in (*fillers, key) if each not in self._own and each not in ("#", "@")]
            if len(rivals) > 1:
                before = list(map(self._is_wording, rivals))
                self._swapped.update(rivals)
                self._open.update(rivals if len(rivals) >= OPEN_AFTER else ())
                self.version += before != list(map(self._is_wording, rivals))
            if len(fillers) < MAX_FILLERS:
                was_open = self._is_open(place)
                fillers.append(key)
                self.version += was_open != self._is_open(place)


def _places(keys: Sequence[str]) -> Iterator[tuple[Between, str]]:
    """Each key, with those on either side of it."""
    return zip(zip(["", *keys], [*keys[1:], ""], strict=False), keys, strict=False)


def _is_typo(word: str, meant: str) -> bool:
    """In a short word, one letter for another too often makes a real word."""
    if OSA.distance(word, meant, score_cutoff=1) != 1 or min(len(word), len(meant)) < 3:
        return False
    return sorted(word) == sorted(meant) or (
        word[0] == meant[0] and (len(word) != len(meant) or len(word) > 4)
    )
