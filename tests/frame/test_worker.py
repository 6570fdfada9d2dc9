"""The limit on one run of a job."""

import subprocess
import sys

HANGS_THE_SECOND_TIME = """
import time, types
from workers import worker

worker.MAX_TASK_SECONDS = 1
worker._context = lambda: None
worker.jobs = types.SimpleNamespace(start=lambda _, kind, seconds: time.sleep(seconds))
worker._task("any")(0)
time.sleep(1.2)
print("idle for longer than the limit", flush=True)
worker._task("any")(60)
"""


def test_a_run_that_hangs_ends_its_process_and_says_where():
    ended = subprocess.run([sys.executable, "-c", HANGS_THE_SECOND_TIME], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (1, "idle for longer than the limit\n")
    assert "Timeout" in ended.stderr and "in task" in ended.stderr
