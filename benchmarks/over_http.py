"""Drives a study and a scripted crowd through the public API, so that any release can be measured alike.

The crowd shares the cores with the cluster, so it uses the lightest HTTP client that Python has.
"""

import json
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from typing import Any

import click

from tests.support.cluster import PARLEY, RunningCluster
from tests.support.waiting import wait_for

Policy = Callable[[Sequence[str]], str]

# These are the work page's own, from `dashboard/participant/static/`.
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.1, 1.5
FOLLOW_ON_TRIES, CROWDED_STRIDE = 10, 4
FIRST_SAVE_SECONDS, SAVE_GROWTH, LONGEST_SAVE_SECONDS = 1.5, 4, 15

IDLE_SECONDS = 20  # A connection is opened afresh after this long, before the server would close it.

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
        """Keep a crowd at work during the block, and give the list to which its turns are added."""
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
    """The seconds that a turn's claim and its submission took."""

    claim: float
    submit: float


@dataclass(frozen=True)
class Reply:
    """A response: its JSON, how long it took, and the seconds in its `Retry-After`."""

    data: Any
    seconds: float
    retry_after: int


class Participant:
    """A scripted participant who sends the requests that the work page sends, with the same pauses."""

    def __init__(self, url: str, admission: dict[str, str]) -> None:
        self._http = HTTPConnection(url.removeprefix("http://"), timeout=120)
        self._headers = {"Authorization": f"Bearer {admission['token']}", "Content-Type": "application/json"}
        self.id = admission["id"]
        self._used = 0.0
        self._expects_own_turn = False
        self._given: Reply | None = None  # The turn that came back with the last answer.

    def take_turn(self, policy: Policy, think: float, stop: threading.Event) -> Turn | None:
        """Wait for a turn, type for `think` seconds, and answer. Gives None if `stop` is set first."""
        claim = self._given or (self._expects_own_turn and self._claim_own(stop)) or self._claim_any(stop)
        if not claim or stop.is_set():
            return None
        path, command = f"/api/claims/{claim.data['id']}", policy(claim.data["transcript"])
        if is_earlier_release := "progress" not in claim.data:  # Its page makes two more requests a turn.
            self.send("GET", "/api/progress")
        pause, left = min(think, FIRST_SAVE_SECONDS), think  # No person answers before the first is saved.
        while True:
            time.sleep(pause)
            self.send("POST", f"{path}/renew", {"draft": command})
            left, pause = (
                left - pause,
                min(max(SAVE_GROWTH * pause, FIRST_SAVE_SECONDS), LONGEST_SAVE_SECONDS),
            )
            if left < pause:
                break
        time.sleep(left)
        self._expects_own_turn = command.startswith(("view", "reflect"))
        also = (
            {}
            if self._expects_own_turn or is_earlier_release
            else {"next": {"among": "spare", "reading": True}}
        )
        stored = self.send("POST", path, {"command": command, **also})
        self._given = stored.data.get("next") and replace(stored, data=stored.data["next"])
        return Turn(claim.seconds, stored.seconds)

    def next_claim(self) -> Any:
        """Claim a turn as soon as there is one, with none of the page's pauses."""
        return wait_for(lambda: self.send("POST", "/api/claims").data, every=0.01)

    def _claim_own(self, stop: threading.Event) -> Reply | None:
        """Look for the turn that shows the pointer that was just opened."""
        tries, stride = 0, 1
        while tries < FOLLOW_ON_TRIES and not stop.wait(stride * FIRST_PAUSE_SECONDS):
            if (reply := self.send("POST", "/api/claims?among=own&reading=true")).data:
                return reply
            stride = CROWDED_STRIDE if reply.retry_after else stride
            tries += stride
        return None

    def _claim_any(self, stop: threading.Event) -> Reply | None:
        """Ask for a turn at growing intervals, and for progress after every other refusal."""
        tries, pause = 0, FIRST_PAUSE_SECONDS
        while not stop.is_set():
            if (reply := self.send("POST", "/api/claims?among=spare&reading=true")).data:
                return reply
            if tries % 2 == 0:
                self.send("GET", "/api/progress")
            stop.wait(max(pause, reply.retry_after))
            tries, pause = tries + 1, min(2 * pause, LONGEST_PAUSE_SECONDS)
        return None

    def send(self, method: str, path: str, body: object = None) -> Reply:
        start = time.perf_counter()
        if start - self._used > IDLE_SECONDS:
            self._http.close()
        self._http.request(method, path, None if body is None else json.dumps(body).encode(), self._headers)
        response = self._http.getresponse()
        content, self._used = response.read(), time.perf_counter()
        assert response.status in (200, 204), (response.status, content)
        retry_after = int(response.getheader("Retry-After", "0"))
        return Reply(content and json.loads(content), self._used - start, retry_after)
