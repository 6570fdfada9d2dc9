"""Runs a one-page oTree app, in which each round shows a question and takes a typed answer."""

import html
import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from http.client import HTTPConnection
from pathlib import Path

import httpx
import psutil

from tests.support.waiting import wait_for

ROUNDS = 100

_UPGRADE = (
    "Connection: Upgrade\r\nUpgrade: websocket\r\n"
    f"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n"
)
_GOING_AWAY = bytes.fromhex("8882 00000000 03e9")  # The closing frame of a browser that leaves a page.

_FILES = {
    "settings.py": """
SESSION_CONFIGS = [dict(name="sums", app_sequence=["sums"], num_demo_participants=1)]
SESSION_CONFIG_DEFAULTS = dict(real_world_currency_per_point=1, participation_fee=0)
LANGUAGE_CODE, SECRET_KEY = "en", "benchmark"
""",
    "sums/__init__.py": f"""
from otree.api import *

class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "sums", None, {ROUNDS}

class Subsession(BaseSubsession):
    pass

class Group(BaseGroup):
    pass

class Player(BasePlayer):
    answer = models.StringField()

class Ask(Page):
    form_model, form_fields = "player", ["answer"]

page_sequence = [Ask]
""",
    "sums/Ask.html": """
{{ block title }}What is {{ player.round_number }} plus {{ player.id_in_group }} in all?{{ endblock }}
{{ block content }}{{ formfields }}{{ next_button }}{{ endblock }}
""",
    "_static/empty": "",
}


@contextmanager
def serving(otree: Path) -> Iterator[str]:
    """Start oTree's production server on its default database, and give its host and port."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as folder:
        for name, text in _FILES.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        variables = os.environ | {"OTREE_PRODUCTION": "1", "PATH": f"{otree.parent}:{os.environ['PATH']}"}
        quiet = subprocess.DEVNULL
        server = psutil.Popen(
            [otree, "prodserver", address], cwd=folder, env=variables, stdout=quiet, stderr=quiet
        )
        try:
            wait_for(lambda: _is_up(address))
            yield address
        finally:
            for each in [*server.children(recursive=True), server]:
                each.kill()
            server.wait()


def _is_up(address: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"http://{address}/api/otree_version").is_success
    return False


def rate(address: str, people: int, *, websockets: bool = True) -> float:
    """Have some people play every round at once, and give the answers in a second. The setup is not timed."""
    wanted = {"session_config_name": "sums", "num_participants": people}
    code = httpx.post(f"http://{address}/api/sessions", json=wanted, timeout=120).json()["code"]
    listed = httpx.request("GET", f"http://{address}/api/sessions/{code}", json={}).json()["participants"]
    start = time.perf_counter()
    with ThreadPoolExecutor(people) as threads:
        list(threads.map(lambda each: _play(address, each["code"], websockets), listed))
    return people * ROUNDS / (time.perf_counter() - start)


def _play(address: str, participant: str, websockets: bool) -> None:
    """Fetch each page, open its websocket and post its form. No scripts or styles are fetched."""
    http = HTTPConnection(address, timeout=120)

    def send(method: str, path: str, status: int, body: str | None = None) -> str:
        http.request(method, path, body, {"Content-Type": "application/x-www-form-urlencoded"})
        response = http.getresponse()
        text = response.read().decode()
        assert response.status == status, (path, response.status, text)
        return response.getheader("Location", text)

    page = send("GET", f"/InitializeParticipant/{participant}", 307)
    for _ in range(ROUNDS):
        [path] = re.findall(r'data-socket-url="([^"]+)"', send("GET", page, 200))
        with _websocket(address, html.unescape(path)) if websockets else nullcontext():
            page = send("POST", page, 302, "answer=It+comes+to+12.")
    assert "OutOfRange" in page, page
    http.close()


@contextmanager
def _websocket(address: str, path: str) -> Iterator[None]:
    """Open the websocket by which each page of oTree learns that it should move on, and then close it."""
    host, port = address.split(":")
    with socket.create_connection((host, int(port)), timeout=120) as link:
        link.sendall(f"GET {path} HTTP/1.1\r\nHost: {address}\r\n{_UPGRADE}\r\n".encode())
        assert b" 101 " in (reply := link.recv(4096)), reply
        yield
        link.sendall(_GOING_AWAY)
