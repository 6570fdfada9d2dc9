"""The example programs that ship with Parley."""

from pathlib import Path

import scheme
from scheme import Program
from service.program_files import as_text, program_name, read_program_file, read_programs
from store.errors import Refused

EXAMPLES = Path(scheme.__file__).with_name("examples")


def example_programs() -> dict[str, Program]:
    return read_programs([EXAMPLES]).programs


def file_or_example(argument: str) -> tuple[str, Program]:
    """The name and program of this file or, if there is none, of the example of this name."""
    file = Path(argument)
    if argument == file.stem and not file.is_file():
        examples = {example.stem: example for example in sorted(EXAMPLES.glob("*.scm"))}
        if argument.lower() not in examples and not file.exists():
            names = ", ".join(examples)
            raise Refused(f"{as_text(file)}: there is no such file or example. The examples are {names}.")
        file = examples.get(argument.lower(), file)
    return program_name(file), read_program_file(file)
