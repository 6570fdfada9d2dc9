"""The example programs that ship with Parley."""

from pathlib import Path

import scheme
from scheme import Program
from workers.program_files import read_programs

EXAMPLES = Path(scheme.__file__).with_name("examples")


def example_programs() -> dict[str, Program]:
    return read_programs([EXAMPLES]).programs
