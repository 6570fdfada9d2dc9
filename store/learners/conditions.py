"""Conditions share no model and no meter."""

from collections.abc import Sequence


def condition_of(place: Sequence[str]) -> list[str]:
    """The part of a turn's place that names its condition, if it has one."""
    return [each for each in place[:1] if each.startswith("condition ")]
