"""What each version of the language has."""

import functools

from scheme.core.environment import ADDED, NAMES
from scheme.core.syntax import KEYWORDS
from scheme.library import standard  # noqa: F401  (Importing it declares the names.)
from scheme.limits import LANGUAGE_VERSION


@functools.cache
def names(language: int = LANGUAGE_VERSION) -> tuple[str, ...]:
    """What a program may use without defining it, keywords included, in order."""
    keywords = [each.symbol for each in KEYWORDS if each.symbol.keyword and each.since <= language]
    return tuple(sorted(name.name for name in [*NAMES, *keywords, *(ADDED if language > 1 else ())]))
