"""A scripted participant. It has a token and its screens, like anyone else."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from random import Random
from typing import Any

import httpx

from hch.tasks import oversee, slip
from store.errors import ParleyError

FIRST_PAUSE_SECONDS = 0.02
LONGEST_PAUSE_SECONDS = 1.0
TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Habits:
    """The least and most seconds on a turn, and the chance on each of a slip and of leaving for good."""

    think: tuple[float, float] = (0, 0)
    error_rate: float = 0
    dropout_rate: float = 0

    def command(self, transcript: Sequence[str], rng: Random) -> str:
        return slip(transcript, rng) if rng.random() < self.error_rate else oversee(transcript)


@dataclass(frozen=True)
class Answer:
    """One that Parley acknowledged, and how long the two requests took."""

    claim_id: str
    command: str
    claim_seconds: float
    submit_seconds: float


class _Stopped(Exception):
    pass


class ScriptedParticipant:
    """Works on the five tasks of `hch.tasks`. A request that gets no proper answer is sent again."""

    def __init__(self, url: str, token: str, habits: Habits, seed: int | str = 0) -> None:
        self.acknowledged: list[Answer] = []
        self.late = 0
        self.dropped_out = False
        self._habits = habits
        self._rng = Random(seed)
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"},
            timeout=TIMEOUT_SECONDS,
            trust_env=False,
            verify=url.startswith(
                "https:"
            ),  # Loading the certificates is slow, and http has no use for them.
        )

    def work(self, stop: threading.Event) -> None:
        """Take turns until `stop` is set, or until dropping out with a turn in hand."""
        self._stop = stop
        with self._http, suppress(_Stopped):
            while not self.dropped_out:
                self._take_turn()

    def _take_turn(self) -> None:
        claimed = self._claim()
        turn = claimed.json()
        if self._rng.random() < self._habits.dropout_rate:
            self.dropped_out = True
            return
        self._think(turn)
        command = self._habits.command(turn["transcript"], self._rng)
        sent = self._post(f"/api/claims/{turn['id']}", {"command": command})
        if sent.is_success:
            seconds = (claimed.elapsed.total_seconds(), sent.elapsed.total_seconds())
            self.acknowledged.append(Answer(turn["id"], command, *seconds))
        else:
            self.late += 1

    def _claim(self) -> httpx.Response:
        pauses = _pauses()
        self._wait(0)
        while (claimed := self._post("/api/claims")).status_code != HTTPStatus.OK:
            self._wait(max(next(pauses), int(claimed.headers.get("Retry-After", 0))))
        return claimed

    def _think(self, turn: dict[str, Any]) -> None:
        """Renew the lease meanwhile, as the work page does."""
        left, between = self._rng.uniform(*self._habits.think), turn["lease_seconds"] / 2
        while left > between:
            self._wait(between)
            self._post(f"/api/claims/{turn['id']}/renew", {})
            left -= between
        self._wait(left)

    def _post(self, path: str, body: dict[str, str] | None = None) -> httpx.Response:
        """A success, or the news that a claim has moved on."""
        pauses = _pauses()
        while True:
            with suppress(httpx.TransportError):
                response = self._http.post(path, json=body)
                if response.is_success or response.status_code == HTTPStatus.CONFLICT:
                    return response
                if response.is_client_error and response.status_code != HTTPStatus.TOO_MANY_REQUESTS:
                    raise ParleyError(f"A scripted participant was refused: {response.text.strip()}")
            self._wait(next(pauses))

    def _wait(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise _Stopped


def _pauses() -> Iterator[float]:
    pause = FIRST_PAUSE_SECONDS
    while True:
        yield pause
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
