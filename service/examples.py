"""The example programs that ship with Parley."""

from pathlib import Path

import scheme
from scheme import Program, check_program
from scheme.tournament.rules import Rules
from service.program_files import as_text, program_name, read_program_file, read_programs
from store.errors import Refused

EXAMPLES = Path(scheme.__file__).with_name("examples")
CLASSICS = EXAMPLES / "classics"  # The well-known strategies of repeated play.


def example_programs() -> dict[str, Program]:
    """Those for a match of one round."""
    return read_programs([EXAMPLES]).programs


def example_files(rounds: int = 1) -> dict[str, Path]:
    """All of them, by name. In repeated play `tit-for-tat` is the classic, and otherwise the simulator."""
    simple, classics = (
        {file.stem: file for file in sorted(each.glob("*.scm"))} for each in (EXAMPLES, CLASSICS)
    )
    return simple | classics | (simple if rounds == 1 else {})


def example(name: str, rules: Rules) -> Program:
    files = example_files(rules.rounds)
    if name not in files:
        raise Refused(f"There is no example '{name}'. The examples are {', '.join(files)}.")
    program = read_program_file(files[name])
    if check_program(program, rules.language):
        raise Refused(f"The example '{name}' is not written in version {rules.language} of the language.")
    return program


def locate(argument: str | Path, rounds: int = 1) -> Path:
    """This path or, if a bare name leads nowhere, the example of that name. `classics` is all of those."""
    path = Path(argument)
    if str(argument) != path.stem or path.exists():
        return path
    return (example_files(rounds) | {CLASSICS.name: CLASSICS}).get(path.stem.lower(), path)


def file_or_example(argument: str, rounds: int = 1) -> tuple[str, Program]:
    """The name and program of this file or, if there is none, of the example of this name."""
    file = Path(argument)
    if argument == file.stem and not file.is_file():
        examples = example_files(rounds)
        if argument.lower() not in examples and not file.exists():
            names = ", ".join(examples)
            raise Refused(f"{as_text(file)}: there is no such file or example. The examples are {names}.")
        file = examples.get(argument.lower(), file)
    return program_name(file), read_program_file(file)
