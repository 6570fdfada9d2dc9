"""The sandbox's own process: it confines itself, then answers one line of JSON with another.

It imports the evaluator and nothing heavy, all before the walls go up. Any exception ends it, and the parent
reports the last line of the traceback as our failure.
"""

import base64
import gc
import json
import struct
import sys
import time
from collections.abc import Callable
from typing import Any

from scheme import Program, describe_step, read_program
from scheme.tournament.match import Side, play_match
from workers.sandbox.walls import confine, escapes

MAX_RECORDS = 20_000  # In one reply. With the next limit, that keeps a pack under Mongo's 16 MiB.
MAX_ERROR_BYTES = 340
MAX_NAME_BYTES = 60  # In a line of a trace.

_RECORD = struct.Struct("<I?BIIBII")  # As `scheme.tournament.results.RECORD`, which needs NumPy.
_MOVES: dict[str | None, int] = {"C": 0, "D": 1, None: 2}


class _Programs(dict[int, Program]):
    """Sources by number, each read when it first plays."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.reading_seconds = 0.0

    def __missing__(self, number: int) -> Program:
        began = time.monotonic()
        self[number] = program = read_program(self.texts[number])
        self.reading_seconds += time.monotonic() - began
        return program


class _Errors(dict[str | None, int]):
    """The place of each error in a reply's list of them."""

    def __init__(self) -> None:
        self[None] = 0
        self.texts = [""]

    def __missing__(self, error: str) -> int:
        self[error] = len(self.texts)
        self.texts.append(_clipped(error))
        return self[error]


_programs = _Programs()


def _play(
    field: list[int], runs: list[list[int]], fuel: int, seed: int, repetitions: int, seconds: float
) -> dict[str, object]:
    records: list[bytes] = []
    errors = _Errors()
    began, _programs.reading_seconds = time.monotonic(), 0.0
    deadline = began + seconds

    def reply(unplayed: int | None) -> dict[str, object]:
        spent = time.monotonic() - began - _programs.reading_seconds
        packed = base64.b64encode(b"".join(records)).decode()
        return {"records": packed, "errors": errors.texts, "seconds": spent, "unplayed": unplayed}

    for first, count, place_a, place_b in zip(*runs, strict=True):
        for number in range(first, first + count):
            if records and (len(records) == MAX_RECORDS or time.monotonic() > deadline):
                return reply(number)
            one, other = _programs[field[place_a]], _programs[field[place_b]]
            match = play_match(
                one, other, fuel=fuel, seed=seed, repetition=number % repetitions, a_first=True
            )
            a, b = match.a, match.b
            chance = a.drew_random or b.drew_random
            side_a, side_b = (_MOVES[a.move], a.fuel_used), (_MOVES[b.move], b.fuel_used)
            records.append(_RECORD.pack(number, chance, *side_a, errors[a.error], *side_b, errors[b.error]))
            if not chance:
                break
    return reply(None)


def _trace(field: list[int], names: list[str], **rules: Any) -> list[dict[str, object]]:
    match = play_match(_programs[field[0]], _programs[field[1]], trace=True, **rules)
    a, b = (_clipped(name, MAX_NAME_BYTES) for name in names)
    return [_described(match.a, a, b), _described(match.b, b, a)]


def _described(side: Side, me: str, them: str) -> dict[str, object]:
    trace = [
        {"indent": step["indent"], "kind": step["kind"], "text": _storable(describe_step(step, me, them))}
        for step in side.trace or ()
    ]
    return {
        "move": side.move or "failed",
        "fuel": side.fuel_used,
        "error": _clipped(side.error or ""),
        "trace": trace,
    }


def _clipped(text: str, most: int = MAX_ERROR_BYTES) -> str:
    encoded = _storable(text).encode()
    return encoded.decode() if len(encoded) <= most else encoded[: most - 3].decode(errors="ignore") + "..."


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def main() -> None:
    read_program("(lambda (me them) 'C)")  # Whatever the reader loads on first use is loaded now.
    seccomp = confine()
    gc.freeze()
    verbs: dict[str, Callable[..., object]] = {
        "play": _play,
        "trace": _trace,
        "seccomp": lambda field: seccomp,
        "escapes": lambda field, path, port: escapes(path, port),
    }
    for line in sys.stdin.buffer:
        request = json.loads(line)
        _programs.texts += request["new"]
        reply = verbs[request["verb"]](request["field"], **request["arguments"])
        sys.stdout.buffer.write(json.dumps(reply).encode() + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
