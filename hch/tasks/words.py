"""Made-up names for towns and labels, so that each instance brings words that no learner has met."""

from itertools import product
from random import Random

_SYLLABLES = ["".join(letters) for letters in product("bdfgklmnprstvz", "aeiou")]
_WORDS = ["".join(parts).title() for parts in product(_SYLLABLES, _SYLLABLES, "lmnr")]


def words(count: int, rng: Random) -> tuple[str, ...]:
    return tuple(rng.sample(_WORDS, count))
