"""Compares an answer with its key: as a number, as yes or no, as one of some choices, or as a name."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import product

from rapidfuzz import fuzz

from hch.grading import numbers
from hch.grading.claims import MAX_CLAIM, claims, doubts, key_of, sentences
from hch.grading.plain import bare, plain, words

MAX_NAME = 3
"""In words. Two texts that are longer, and differ, may be paraphrases."""

MAX_VOTED = 5_000
"""In characters. Each answer to a turn is compared with all the others, so long ones are not read."""

_YES, _NO = "yes|true|yeah|yep|yup|correct", "no|false|nope|incorrect|untrue|not true"
_YES_OR_NO = re.compile(
    rf"\W*(?:(?P<yes>{_YES}|y$)|{_NO}|n$)"
    r"(?=$|[.,;:!\n\"')]| ?—| [-(]"
    r"| (?:because|since|as|it|he|she|they|there|we|you|i|the|that|indeed|way)\b)",
    re.I,
)
_WAVERING = re.compile(
    r"\b(?:maybe|perhaps|unsure|not sure|not certain|depend(?:s|ing)|unless|wait,|(?:don'?t|do not) know"
    r"|no idea|or not|sometimes|kidding|be wrong)\b|^\W*(?:or|if|only if|and no)\b|^\. \d+$",
    re.I,
)
_LABEL = r"(?:(?:option|choice|letter) )?"
_LETTER = re.compile(rf"(?i){_LABEL}[(\[]?([a-z])(?:[)\].:]*$|[)\]][.:]? ?|[.:,] | - | (?=\())(.*)")
_VAGUE_AMOUNT = re.compile(
    r"\b(?:[ivxlcdm]+|none|nothing|nil|nought|naught|nobody|pair|couple|once|twice|single|both|all|dozen"
    r"|hundred|thousand|million|first|second|third|\w+th|quarter|score|noon|midnight|free)\b|[^a-z ]"
)


def grade(
    answer: str, known: str | Sequence[str], *, tolerance: float = 0, choices: Sequence[str] = ()
) -> bool | None:
    """Whether the answer is right, or None where a person must judge.

    `known` is the key, a worked solution that marks it, or a list of those. A number may differ from it by
    `tolerance`. With `choices`, the key and the answer each name one, by its text or by its letter from A.
    """
    if not 0 <= tolerance < float("inf"):
        raise ValueError(f"A tolerance is a number from 0 up, and this is {tolerance}.")
    accepted = known if isinstance(known, Sequence) and not isinstance(known, str) else [known]
    keys = [key for each in accepted if (key := key_of(plain(str(each))))]
    answer = plain(answer)
    if choices:
        return _grade_choice(answer, keys, [plain(str(each)) for each in choices])
    verdicts = [_compare(answer, key, Fraction(str(tolerance))) for key in keys]
    return True if any(verdicts) else _unanimous(verdicts)


def same(first: str, second: str) -> bool:
    """Whether two answers give one result. Neither is a key, so both may be sentences."""
    if max(len(first), len(second)) > MAX_VOTED:
        return False
    (first, first_keys), (second, second_keys) = _as_key(first), _as_key(second)
    pairs = [*product([first], second_keys), *product([second], first_keys)]
    return any(_compare(answer, key, Fraction(0)) for answer, key in pairs)


@lru_cache(maxsize=256)
def _as_key(answer: str) -> tuple[str, frozenset[str]]:
    answer = plain(answer)
    return answer, frozenset([key_of(answer), *_result_of(answer)])


def _result_of(answer: str) -> list[str]:
    if (yes := _says_yes(answer)) is not None:
        return [str(yes)]
    said = set(claims(answer))
    return [each for each in said if len(said) == 1 and 0 < len(each.split()) <= MAX_NAME]


def _unanimous(verdicts: Iterable[bool | None]) -> bool | None:
    found = set(verdicts)
    return found.pop() if len(found) == 1 else None


def _compare(answer: str, key: str, tolerance: Fraction) -> bool | None:
    if answer == key:
        return True
    if re.fullmatch(r"(?i)yes|no|true|false", bare(key)):
        yes = _says_yes(answer)
        return None if yes is None else yes == (bare(key).lower() in ("yes", "true"))
    if len(key) <= MAX_CLAIM and (amount := numbers.quantity(key)):
        return _unanimous(_compare_number(claim, answer, amount, tolerance) for claim in claims(answer))
    if _name(answer) == _name(key):
        return True
    verdict = _unanimous(_compare_text(claim, key) for claim in claims(answer))
    return None if verdict is False and len(sentences(answer)) > 1 and ":" not in answer else verdict


def _says_yes(answer: str) -> bool | None:
    if opening := _YES_OR_NO.match(answer[:MAX_CLAIM]):
        rest, other = answer[opening.end() :], _NO if opening["yes"] else _YES
        both = re.search(rf"(?i)(?<!not )(?<!n't )\b(?:{other})(?:$|[.,;:!?)\n]| (?:if|in|for|when)\b)", rest)
        wavers = _WAVERING.search(re.split(r"(?i)\b(?:because|since)\b", rest, maxsplit=1)[0])
        return None if both or wavers else bool(opening["yes"])
    return _unanimous(
        _says_yes(said) if said != answer and _YES_OR_NO.match(said) else None
        for said in (claim if _YES_OR_NO.match(claim) else _predicate(claim) for claim in claims(answer))
    )


def _compare_number(claim: str, answer: str, key: numbers.Quantity, tolerance: Fraction) -> bool | None:
    _, equals, outcome = answer.rpartition("=")
    worked_out = numbers.values_in(outcome[:MAX_CLAIM])[:1] if equals else []
    if amount := numbers.stated(claim, *worked_out):
        return amount.matches(key, tolerance)
    if not tolerance and numbers.omits(claim, key):
        return False
    said = " ".join(words(numbers.in_digits(claim)))
    is_no_number = len(answer.split()) <= MAX_NAME and not _VAGUE_AMOUNT.search(said)
    return False if is_no_number else None


def _name(text: str) -> list[str]:
    said = words(text)
    has_article = len(said) > 1 and re.match(r"(?i)\W*(?:the|an?) [^\W_]{2}", text)
    return (said[1:] if has_article else said) or [text]


def _predicate(claim: str) -> str:
    """The Paris of "The capital is Paris"."""
    subject, *rest = re.split(r" (?:is|was|are|were) ", claim, maxsplit=1)
    return bare(rest[0]) if rest and not doubts(subject) and "," not in subject else claim


def _compare_text(claim: str, key: str) -> bool | None:
    said, wanted = _name(claim), _name(key)
    if wanted in (said, _name(_predicate(claim)), _name(re.sub(r"^[a-z] ?= ?", "", claim))):
        return True
    if re.fullmatch("[A-Z]", bare(key)) and (labelled := _LETTER.fullmatch(claim)):
        alone = not doubts(labelled[2]) and not re.search(r"\b[A-Z]\b", labelled[2])
        return labelled[1].upper() == bare(key) if alone else None
    return False if not claim or _are_other_names(said, wanted) else None


def _are_other_names(first: list[str], second: list[str]) -> bool:
    """Both are short, and neither could be a part, a misspelling or the initials of the other."""
    if max(len(first), len(second)) > MAX_NAME or not all(map(str.isalpha, first + second)):
        return False
    shorter, longer = sorted(("".join(first), "".join(second)), key=len)
    if len(longer) > MAX_CLAIM or shorter.isascii() != longer.isascii():
        return False
    abbreviates = len(shorter) <= 4 and shorter[0] == longer[0]
    return (
        not abbreviates
        and all(fuzz.ratio(a, b) < 70 for a in first for b in second)
        and shorter not in longer
    )


def _grade_choice(answer: str, keys: list[str], choices: list[str]) -> bool | None:
    right = {at for key in keys for at in _by_text(key, choices) or _by_letter(key, choices)}
    if not right:
        return None
    whole = _by_text(answer, choices) | _by_letter(answer, choices)
    picks = [whole] if whole else [_picked(claim, choices) for claim in claims(answer)]
    return _unanimous(_unanimous(at in right for at in picked) for picked in picks)


def _picked(claim: str, choices: list[str]) -> set[int]:
    claim = re.sub(r"(?i) is (?:correct|right|the (?:correct |right |best )?(?:answer|choice))$", "", claim)
    if trailing := re.fullmatch(r"(.+) (\([A-Za-z]\))", claim):
        claim = f"{trailing[2]} {trailing[1]}"
    return _by_letter(claim, choices) | _by_letter(_predicate(claim), choices) or _meant(claim, choices)


def _by_text(text: str, choices: list[str]) -> set[int]:
    name = _name(text)
    exact = {at for at, choice in enumerate(choices) if choice == text}
    return exact or {at for at, choice in enumerate(choices) if _name(choice) == name}


def _meant(text: str, choices: list[str]) -> set[int]:
    meant = (at for at, choice in enumerate(choices) if _compare(text, choice, Fraction(0)))
    return _by_text(text, choices) or set(meant)


def _by_letter(text: str, choices: list[str]) -> set[int]:
    """A letter that is followed by text counts only if the text is that choice's."""
    labelled = _LETTER.fullmatch(text)
    if not labelled or (at := ord(labelled[1].lower()[0]) - ord("a")) >= len(choices):
        return set()
    return {at} if not labelled[2] or at in _meant(labelled[2], choices) else set()
