"""A long passage as a message, cut at its paragraphs, each part behind a pointer."""

import re
from collections.abc import Iterable, Iterator

from hch.amplification.text import BRANCHES, SHORT, Piece
from hch.messages import Part

MAX_PARTS = 24
MAX_PART = 2_000
MAX_CAPTION = 60

Section = tuple[str, Piece]
"""A part's title or first words, and the part."""

_MARKS = 8  # A pointer and a line break.
_BLANK_LINE = re.compile(r"\n\s*\n")
# The most that fits and ends a line, else a sentence, else a word.
_CUT = re.compile(
    rf".{{1,{MAX_PART}}}\Z|"
    + "|".join(rf".{{{MAX_PART // 4},{MAX_PART - 2}}}{end}" for end in (r"[.!?]\n", r"(?:[.!?]\s|。)", r"\s"))
    + rf"|.{{{MAX_PART}}}",
    re.DOTALL,
)


def paragraphs(text: str) -> list[str]:
    """Parted by empty lines or, in a long text that has none, by line breaks after sentences."""
    text = text.strip()
    if len(text) > MAX_PART and not _BLANK_LINE.search(text):
        return re.split(r"(?<=[.!?。\"”])\n", text)
    return _BLANK_LINE.split(text)


def outline(text: str, captions: bool = True) -> Piece:
    """With `captions`, a line for each part gives its title or first words, and its pointer."""
    texts = [piece for paragraph in paragraphs(text) for piece in _CUT.findall(paragraph)]
    if len(texts) > MAX_PARTS:
        texts = list(_joined(texts))
    sections = [(_caption(each), Piece((each,))) for each in texts]
    while len(sections) > MAX_PARTS or sum(len(caption) + _MARKS for caption, _ in sections) > SHORT:
        size = min(BRANCHES, -(-len(sections) // BRANCHES))
        groups = [sections[at : at + size] for at in range(0, len(sections), size)]
        sections = [(group[0][0], _listed(group, captions)) for group in groups]
    return _listed(sections, captions)


def _joined(texts: Iterable[str]) -> Iterator[str]:
    """Neighbours together, while they fit in a part."""
    part = ""
    for text in texts:
        if part and len(part) + len(text) + 2 > MAX_PART:
            yield part
            part = ""
        part = f"{part}\n\n{text}" if part else text
    yield part


def _caption(text: str) -> str:
    line = text.strip().partition("\n")[0].rstrip()
    return line if len(line) <= MAX_CAPTION else line[:MAX_CAPTION].rsplit(" ", 1)[0] + "…"


def _listed(sections: list[Section], captions: bool) -> Piece:
    if len(sections) == 1:
        return sections[0][1]
    if not captions:
        return Piece(tuple(part for _, part in sections))
    parts: list[Part] = []
    for number, (caption, part) in enumerate(sections):
        parts += [f"\n{caption} " if number else f"{caption} ", part]
    return Piece(tuple(parts))
