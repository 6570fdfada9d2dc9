"""Runs the dashboard in Gunicorn, on the supervisor's socket: `python -m dashboard.server FD PROCESSES`."""

import gc
import os
import resource
import signal
import sys
import threading
import time
from contextlib import suppress

from flask import Flask
from gunicorn.app.base import BaseApplication
from tenacity import retry, retry_if_exception_type, wait_fixed

from broker_config.settings import Settings
from dashboard.app import blueprints, create_app
from service import logs, sign_ins
from service.context import Context
from service.recycling import RECYCLER
from store.database import StoreAway, StoreFailure

THREADS = 128  # In each process. Under a crowd most of them wait: see `dashboard.participant.fairness`.
MOST_CONNECTIONS = 10_000
KEEP_ALIVE_SECONDS = 30  # Long enough for a participant to think between requests.
STAMP_SECONDS = 2


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, descriptor: str, processes: str) -> None:
        self._descriptor, self._processes = descriptor, int(processes)
        super().__init__()

    def load_config(self) -> None:
        # There is no access log: a link that signs in carries a token.
        options = {
            "bind": f"fd://{self._descriptor}",
            "workers": self._processes,
            "threads": THREADS,
            "worker_connections": _most_connections(),
            "graceful_timeout": 2,
            "keepalive": KEEP_ALIVE_SECONDS,
            "loglevel": "warning",
            "control_socket_disable": True,
            "post_fork": lambda arbiter, _: threading.Thread(
                target=_follow, args=[arbiter.pid], daemon=True
            ).start(),
            "pre_request": lambda worker, request: RECYCLER.begin(),
            "post_request": lambda worker, request, environment, response: RECYCLER.end(),
        }
        for name, value in options.items():
            if name in self.cfg.settings:
                self.cfg.set(name, value)

    def load(self) -> Flask:
        context = Context.open(Settings.from_environment())
        app = _when_mongo_answers(context)
        threading.Thread(target=_end_after_restore, args=[context, app], daemon=True).start()
        RECYCLER.watch(lambda: os.kill(os.getpid(), signal.SIGTERM))
        return app


def _most_connections() -> int:
    """Say how many browsers one process may keep connected. Past that, Gunicorn stalls as it closes them."""
    files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return MOST_CONNECTIONS if files == resource.RLIM_INFINITY else min(MOST_CONNECTIONS, 3 * files // 4)


@retry(retry=retry_if_exception_type(StoreAway), wait=wait_fixed(0.5))
def _when_mongo_answers(context: Context) -> Flask:
    return create_app(context)


def _end_after_restore(context: Context, app: Flask) -> None:
    """End this process once a restore has changed the cookie key. Gunicorn then starts another."""
    while True:
        time.sleep(STAMP_SECONDS)
        with suppress(StoreFailure):
            if sign_ins.stamp(context).cookie_key != app.secret_key:
                os.kill(os.getpid(), signal.SIGTERM)


def _follow(parent: int) -> None:
    """End this process as soon as its parent dies. Gunicorn would first finish its open connections."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


if __name__ == "__main__":
    logs.log_to_stderr()
    blueprints()  # The views are imported once, and shared by the processes.
    gc.freeze()
    _Server(*sys.argv[1:]).run()
