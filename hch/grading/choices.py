"""Grades multiple choice, where the final answer must name the right choice and no other."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from string import ascii_uppercase as LETTERS

from hch.grading.final import MAX_FINAL, doubts, gist, sentences, takes_back
from hch.grading.plain import as_name, bare, plain
from hch.grading.single import compare, is_yes_or_no, letters_in

MAX_LABELS = 10

_LETTER = re.compile(r"(?<!\S)\(([A-Za-z])\)|(?<!\S)([A-Za-z])\) |(?m:^) ?([A-Z])[.:] ")
_DASHED = re.compile(r"(?i)\b(?:options|choices):((?: ?\n ?[-*•] [^\n]+){2,26})\s*$")


def listed_in(question: str) -> list[str]:
    """Returns the choices that a question's text lists, by letter from A or as dashes under "Options:"."""
    if dashed := _DASHED.search(question[-20_000:]):
        return [line.strip()[2:] for line in dashed[1].strip().split("\n")]
    best: list[re.Match[str]] = []
    run: list[re.Match[str]] = []
    for mark in _LETTER.finditer(question):
        at = LETTERS.index("".join(mark.groups("")).upper())
        run = [mark] if at == 0 else [*run, mark] if at == len(run) else run
        best = run if len(run) > 1 else best
    ends = [each.start() for each in best[1:]] + [len(question)]
    texts = (question[mark.end() : end] for mark, end in zip(best, ends, strict=False))
    return [each.strip().partition("\n")[0].strip(" ,;") for each in texts]


def as_label(key: str) -> str:
    """Returns one spelling of a key if it could be a label, which has up to three words and no digit."""
    is_label = len(key) <= 60 and re.fullmatch(r"\(?[^\W\d]+(?:[ /'-][^\W\d]+){0,2}[).]?", key.strip())
    label = re.sub("^(?:the|an?) ", "", bare(key).lower()) if is_label else ""
    return label.upper() if len(label) == 1 else {"true": "yes", "false": "no"}.get(label, label)


def labels_among(keys: Iterable[str]) -> list[str]:
    """Returns the different keys of a study if they are a few labels, each used twice on average or more."""
    labels: Counter[str] = Counter()
    for key in keys:
        labels[as_label(key)] += 1
        if "" in labels or len(labels) > MAX_LABELS:
            return []
    return sorted(labels) if labels.total() >= 2 * len(labels) else []


def meant_by(key: str, choices: Sequence[str], *, lettered: bool = True) -> set[int]:
    """Returns the indices of the choices that a key stands for. A match by text beats one by letter."""
    if not choices:
        return set()
    key, texts = plain(key[:MAX_FINAL]), [plain(each[:MAX_FINAL]) for each in choices]
    is_letter = lettered and re.fullmatch(r"\([A-Z]\)", key) and key not in texts
    return (set() if is_letter else _by_text(key, texts)) or _by_letter(key, texts if lettered else [])


def grade_choice(
    final: str, right: set[int], choices: Sequence[str], *, lettered: bool = True
) -> bool | None:
    """Says whether the final answer names one choice, which is right. Naming several or none is wrong."""
    if len(final) > MAX_FINAL and final not in choices:
        final = gist(final)
    named = named_in(final, choices, lettered=lettered)
    if named is None:
        return None
    alike = len({choices[at] if at < len(choices) else at for at in named}) == 1
    alike = alike and (len(named) == 1 or len(letters_in(final)) < 2)
    if len(final) == 1 and not alike and named & right:  # The letter is also the text of another choice.
        return None
    return alike and bool(named & right)


def named_in(final: str, choices: Sequence[str], *, lettered: bool = True) -> set[int] | None:
    """Returns the indices of the choices that a final answer names, or None if it denies or hedges one."""
    if len(final) > MAX_FINAL:
        return {at for at, each in enumerate(choices) if each == final}
    final, texts = plain(final), [plain(each[:MAX_FINAL]) for each in choices]
    if whole := _by_text(final, texts):
        return whole | (_by_letter(final, texts) if lettered and len(final) == 1 else set())
    said = bare(gist(final))
    letters = {LETTERS.index(each) for each in letters_in(said) if each in LETTERS} if lettered else set()
    unlettered = re.sub(r"^\(?[A-Za-z][).:] ?", "", said) if letters else said
    if stated := _by_meaning(filter(None, [final, unlettered]), texts):
        return stated & letters if len(letters) == 1 and stated & letters else stated | letters
    first, *later = sentences(re.sub(r"^([A-Z]\.) ", r"\1\n", said))
    if (
        later
        and not takes_back(said[len(first) :])
        and (opening := meant_by(first, texts, lettered=lettered))
    ):
        return opening
    mentioned, rest = _mentioned(said, texts)
    named = letters or mentioned
    return None if len(named) == 1 and doubts(rest) else named


def _by_text(text: str, choices: Sequence[str]) -> set[int]:
    exact = {at for at, choice in enumerate(choices) if bare(choice) == bare(text)}
    name = as_name(text)
    return exact or {at for at, choice in enumerate(choices) if as_name(choice) == name}


def _by_letter(text: str, choices: Sequence[str]) -> set[int]:
    named = letters_in(bare(text)) if re.match(r"\(?[A-Za-z](?:\)|\.?$)", text) else set()
    return {at for at, letter in enumerate(LETTERS[: len(choices)]) if letter in named}


def _by_meaning(texts: Iterable[str], choices: Sequence[str]) -> set[int]:
    for text in texts:
        equal = {at for at, each in enumerate(choices) if compare(text, each, algebra=False)}
        if found := _by_text(text, choices) or equal:
            return found
    return set()


def _mentioned(text: str, choices: Sequence[str]) -> tuple[set[int], str]:
    """Returns the choices whose words stand in the text, longest first, and the text that is left."""
    found = set()
    for at in sorted(range(len(choices)), key=lambda at: -len(choices[at])):
        name = re.sub(r"(?i)^(?:the|an?) (?=\w\w)", "", bare(choices[at]))
        if len(name) > 1 and not is_yes_or_no(name):
            text, count = re.subn(rf"(?i)(?<![\w.-]){re.escape(name)}(?![\w-]|[.,]\d)", " ", text)
            found |= {at} if count else set()
    return found, text
