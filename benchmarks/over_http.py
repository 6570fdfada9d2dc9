"""A study and a scripted crowd that use only the public API, so that any release can be measured alike.

The crowd shares the cores with the cluster, so its client is the lightest that Python has.
"""

import json
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from typing import Any

import click

from tests.support.cluster import PARLEY, RunningCluster
from tests.support.waiting import wait_for

Policy = Callable[[Sequence[str]], str]

released = click.option(
    "--released",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A checkout of an earlier release, installed in its own .venv, to measure in the same run.",
)


@contextmanager
def cluster_of(checkout: Path | None) -> Iterator[RunningCluster]:
    program = [str(checkout / ".venv/bin/python"), *PARLEY[1:]] if checkout else PARLEY
    with (
        tempfile.TemporaryDirectory() as folder,
        RunningCluster(Path(folder) / "data", program=program) as up,
    ):
        yield up


class Study:
    def __init__(self, cluster: RunningCluster, **settings: object) -> None:
        self.cluster = cluster
        self.id = self._post("/api/studies", name="Benchmark", **settings)["id"]

    def add(self, *texts: str) -> list[str]:
        return self._post(f"/api/studies/{self.id}/questions", questions=[{"text": t} for t in texts])["ids"]

    def question(self, question_id: str) -> dict[str, Any]:
        return self.cluster.api.get(f"/api/questions/{question_id}").json()

    def answer(self, question_id: str) -> str:
        wait_for(lambda: self.question(question_id)["status"] != "running", seconds=900, every=0.02)
        return self.question(question_id)["answer"]

    def teach(self, texts: Sequence[str], policy: Policy) -> None:
        with self.crowd(1, policy):
            for text in texts:
                self.answer(*self.add(text))

    def participant(self) -> "Participant":
        return Participant(self.cluster.url, self._post("/api/participants", name="scripted", study=self.id))

    @contextmanager
    def crowd(self, size: int, policy: Policy, think: tuple[float, float] = (0, 0)) -> Iterator[list["Turn"]]:
        """Gives the list to which their turns are added. Each ends the turn in hand before leaving."""
        turns: list[Turn] = []
        stop, people = threading.Event(), [self.participant() for _ in range(size)]

        def work(person: Participant, rng: Random) -> None:
            stop.wait(rng.uniform(0, think[1]))  # No real crowd starts in one instant.
            while turn := person.take_turn(policy, rng.uniform(*think), stop):
                turns.append(turn)

        threads = [threading.Thread(target=work, args=(each, Random(n))) for n, each in enumerate(people)]
        for thread in threads:
            thread.start()
        try:
            yield turns
        finally:
            stop.set()
            for thread in threads:
                thread.join()

    def _post(self, path: str, **body: object) -> Any:
        return self.cluster.api.post(path, json=body, timeout=600).raise_for_status().json()


@dataclass(frozen=True)
class Turn:
    """How long its two requests took."""

    claim: float
    submit: float


class Participant:
    def __init__(self, url: str, admission: dict[str, str]) -> None:
        self._http = HTTPConnection(url.removeprefix("http://"), timeout=120)
        self._headers = {"Authorization": f"Bearer {admission['token']}", "Content-Type": "application/json"}
        self._used = 0.0

    def take_turn(self, policy: Policy, think: float, stop: threading.Event, pause: float = 0) -> Turn | None:
        """With no work it waits for `pause`, or else ever longer, from 20 ms to a second."""
        waited = 0.01
        while not stop.is_set():
            claimed, claim_seconds = self._post("/api/claims", {})
            if claimed:
                time.sleep(think)
                body = {"command": policy(claimed["transcript"])}
                return Turn(claim_seconds, self._post(f"/api/claims/{claimed['id']}", body)[1])
            stop.wait(pause or (waited := min(2 * waited, 1)))
        return None

    def _post(self, path: str, body: object) -> tuple[Any, float]:
        start = time.perf_counter()
        if start - self._used > 1.5:
            self._http.close()  # The server closes a connection that has been idle for two seconds.
        self._http.request("POST", path, json.dumps(body).encode(), self._headers)
        response = self._http.getresponse()
        content, self._used = response.read(), time.perf_counter()
        assert response.status in (200, 204), (response.status, content)
        return content and json.loads(content), self._used - start
