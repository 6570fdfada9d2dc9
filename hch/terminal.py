"""A person at the terminal, for `Human` as a library."""

from hch.errors import Mistake
from hch.history import Transcript
from hch.turns import Form


def prompt(transcript: Transcript, form: Form) -> str:
    """Show the whole transcript, since one person plays every agent, and read until an action passes."""
    print("\n" + "-" * 60)
    for index, text in enumerate(transcript):
        print("> " + text.replace("\n", "\n> ") if index % 2 else text)
    while True:
        try:
            return form.check(_read())
        except Mistake as mistake:
            print(mistake)


def _read() -> str:
    """A line that ends in a space and a backslash is followed by another, as for parallel asks."""
    lines = [input("> ")]
    while lines[-1].endswith(" \\"):
        lines[-1:] = [lines[-1].removesuffix(" \\"), input("> ")]
    return "\n".join(lines)
