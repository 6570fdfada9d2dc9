"""A worker that sends every message twice: `python -m tests.studies.stutter`, then a worker's arguments."""

import sys

from broker_config.bus import Bus
from workers import worker


def twice(send):
    def send_twice(*message):
        send(*message)
        send(*message)

    return send_twice


if __name__ == "__main__":
    Bus.send = twice(Bus.send)
    worker.main(*sys.argv[1:])
