"""Tells people who find no turn when to ask again.

A large crowd that asked as often as it liked would take the processor from the workers that open its next
turns. Each process of the dashboard counts only the people who ask that process.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable

ASKS_A_SECOND = 8
LONGEST_PAUSE_SECONDS = 45  # After a minute without a request, a person no longer counts as present.
GONE_SECONDS = 2 * LONGEST_PAUSE_SECONDS


class WaitingRoom:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._last_asked: dict[tuple[str, str], float] = {}  # The earliest first.
        self._sizes = Counter[str]()

    def enter(self, study_id: str, participant_id: str) -> int:
        """Count a person as waiting, and give the seconds until they should ask again.

        The pause grows with the number who wait, so that a study gets about `ASKS_A_SECOND` such requests.
        """
        with self._lock:
            now, who = self._clock(), (study_id, participant_id)
            self._remove(who)
            self._last_asked[who] = now
            self._sizes[study_id] += 1
            while self._last_asked[first := next(iter(self._last_asked))] < now - GONE_SECONDS:
                self._remove(first)
            return min(self._sizes[study_id] // ASKS_A_SECOND, LONGEST_PAUSE_SECONDS)

    def leave(self, study_id: str, participant_id: str) -> None:
        """Stop counting a person, because they have got a turn."""
        with self._lock:
            self._remove((study_id, participant_id))

    def _remove(self, who: tuple[str, str]) -> None:
        if self._last_asked.pop(who, None) is not None:
            self._sizes -= Counter([who[0]])
