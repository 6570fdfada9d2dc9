"""The dashboard's threads share one grammar."""

import subprocess
import sys

FIRST_CALLS_AT_ONCE = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
from hch.grammar import read_commands

sys.setswitchinterval(1e-6)
together = threading.Barrier(16)

def read(command):
    together.wait()
    return read_commands(command)[0].verb

with ThreadPoolExecutor(16) as threads:
    for command in ["reply (a) #0", "view #1", "ask@1$2 b", "reflect"]:
        print(*set(threads.map(read, [command] * 16)))
"""


def test_threads_that_are_all_the_first_to_parse_do_not_break_it():
    ran = subprocess.run([sys.executable, "-c", FIRST_CALLS_AT_ONCE], capture_output=True, text=True)
    assert ran.stdout.split() == ["reply", "view", "ask", "reflect"], ran.stderr
