"""Keeping Python's collector of cycles out of the evaluator's way.

Left alone, it would look through a growing stack or expansion again and again. This module is never compiled.
"""

import gc


def hold_collector() -> bool:
    """Returns whether the collector was on."""
    was_on = gc.isenabled()
    gc.disable()
    return was_on


def release_collector(was_on: bool) -> None:
    if was_on:
        gc.enable()


def pause(was_on: bool) -> None:
    """Give the collector its turn, which comes when a container is made.

    Compiled code also heeds no signal, and lets no other thread run, until it calls a function like this one.
    """
    release_collector(was_on)
    set()  # noqa: B018
    gc.disable()
