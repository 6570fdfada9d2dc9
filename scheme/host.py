"""Keeping Python's collector of cycles out of the evaluator's way.

Left alone, it would look through a growing stack or expansion again and again. This module is never compiled.
"""

import gc

_MOST_PATIENCE = 250_000


def hold_collector() -> bool:
    """Returns whether the collector was on."""
    was_on = gc.isenabled()
    gc.disable()
    return was_on


def release_collector(was_on: bool) -> None:
    if was_on:
        gc.enable()


def pause(was_on: bool, patience: int) -> int:
    """Give the collector its turn, if there are more new containers than `patience`. Returns the next one.

    A turn that finds little garbage was spent on data in use, so the next comes later.

    Compiled code also heeds no signal, and lets no other thread run, until it calls a function like this one.
    """
    made = gc.get_count()[0]
    if not was_on or made <= patience:
        return patience
    before = _collected()
    gc.enable()
    set()  # noqa: B018  (Its turn comes when a container is made.)
    gc.disable()
    return 0 if 4 * (_collected() - before) > made else min(4 * made, _MOST_PATIENCE)


def _collected() -> int:
    return sum(generation["collected"] for generation in gc.get_stats())
