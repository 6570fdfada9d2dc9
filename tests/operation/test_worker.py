"""How a worker's processes end."""

import signal
import subprocess
import sys

import pytest

HANGS_THE_SECOND_TIME = """
import time, types
from workers import worker

worker.MAX_TASK_SECONDS = 1
worker._context = lambda: None
worker._end_at_alarm()
worker.jobs = types.SimpleNamespace(start=lambda _, kind, seconds, queues: time.sleep(seconds))
worker._task("any")(0)
time.sleep(1.2)
print("idle for longer than the limit", flush=True)
worker._task("any")(60)
"""


@pytest.mark.slow
def test_a_run_that_hangs_ends_its_process_and_says_where():
    ended = subprocess.run([sys.executable, "-c", HANGS_THE_SECOND_TIME], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (-signal.SIGALRM, "idle for longer than the limit\n")
    assert "most recent call first" in ended.stderr and "in task" in ended.stderr


STARTS_A_PROCESS = """
import os, sys, time, billiard
from workers import worker

def start(parent):
    while sys.argv[1] == "dies" and os.getppid() == parent:
        time.sleep(0.01)
    worker._end_if_orphaned()
    print("works", flush=True)

(process := billiard.Process(target=start, args=[os.getpid()])).start()
os._exit(0) if sys.argv[1] == "dies" else process.join()
"""


@pytest.mark.slow
@pytest.mark.parametrize(("worker", "said"), [("lives", "works\n"), ("dies", "")])
def test_a_pool_process_whose_worker_dies_as_it_starts_ends_too(worker, said):
    ended = subprocess.run([sys.executable, "-c", STARTS_A_PROCESS, worker], capture_output=True, text=True)
    assert (ended.stdout, ended.stderr) == (said, "")
