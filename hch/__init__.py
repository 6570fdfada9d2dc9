"""Agents, messages, HCH and ALBA. Nothing here needs a server.

Each public name is imported when it is first used, so that HCH alone does not load the learners' libraries.
"""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "Agent": "hch.agent",
    "HCH": "hch.recursion",
    "Human": "hch.leaves",
    "Memo": "hch.memo",
    "Memoizer": "hch.memo",
    "Message": "hch.messages",
    "Mistake": "hch.errors",
    "StatelessAgent": "hch.leaves",
    "TooManyMistakes": "hch.errors",
    "TurnCapReached": "hch.errors",
    "escape": "hch.messages",
    "parse_message": "hch.commands",
    "registered": "hch.values",
}

__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'hch' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return __all__
