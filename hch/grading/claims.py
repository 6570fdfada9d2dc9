"""Which part of a plain text gives its result, and whether the writer stands by it."""

import re

from hch.grading.plain import BOX, END_BOX, bare

MAX_CLAIM = 1_000
"""A longer sentence is not read for a result. The patterns that read one may therefore be less careful."""

HEDGE = (
    r"maybe|perhaps|possibl[ey]|probably|might|could be|may be|either|unsure|not sure|not certain|uncertain"
    r"|unclear|depend(?:s|ing)|unless|otherwise|alternatively|wait,|(?:don'?t|do not) know|no idea|who knows"
)
_DENIAL = (
    r"not|no|non|never|nor|neither|cannot|\w+n't|(?:is|was|does|do|ca|are)nt|except|excluding|but|besides"
    r"|(?:other|rather) than|instead|apart from|aside from|(?:far|differs|different) from|unlike|unequal"
    r"|wrong|incorrect|false|untrue|mistaken?|impossible|unlikely|doubt(?:s|ful)?|ruled? out|neq?|opposite"
    r"|nobody|some (?:say|think)"
)
_DOUBT = re.compile(rf"\b(?:{HEDGE}|{_DENIAL}|or|if|whether|versus|vs)\b|[≠¬]|!=|=/=|<>", re.I)
_SECOND_THOUGHT = re.compile(
    rf"^\W*(?:or|no|nope|not|but|however|actually|wait|oops|sorry)\b|\b(?:{HEDGE}|wrong|incorrect|mistake"
    r"|kidding|correction)\b",
    re.I,
)
_MARK = re.compile(
    r"^#### ?|^A: ?|\b(?:answer|ans|result|solution)"
    r"(?: (?:is|was|would be|should be|must be)\b:?| ?[:=]| -(?= )) ?",
    re.I,
)
_SENTENCE_END = re.compile(r"\n|(?:(?<=[a-z]{3}[.!?])|(?<=[\d)%⟧][.!?]))(?<!Mrs\.)(?<!Prof\.) (?=[A-Z])|\? ")
_THEREFORE = re.compile(
    r"(?:^|[,;.] | (?=and )|(?<!\bor)(?<!\bnot) (?=so (?:he|she|it|they|we|you|i|there|the|in)\b))"
    r"(?:and )?(?:so|therefore|thus|hence)\b,? (?=\S)",
    re.I,
)
_REASON = re.compile(r"(?<=\S)(?<!\band)(?:[,;:.]? \(?|, ?| - | ?— ?)(?:because|since)\b|, as\b", re.I)
_LEAD = re.compile(
    r"(?:(?:i (?:think|believe|get|got|choose|pick|say)|i(?:'d| would) say|it(?: is|'s|s| was)|that(?: is|'s)"
    r"|well,|definitely|certainly|clearly|exactly)[,:]? )*",
    re.I,
)
_COURTESY = re.compile(r"\W*$|(?:(?:i )?hope (?:this|that|it)|thanks|thank you|let me know)\D*$", re.I)


def doubts(text: str) -> bool:
    """Whether it denies something, or hedges."""
    return bool(_DOUBT.search(text))


def key_of(known: str) -> str:
    """The result that a worked solution marks, or else all of it."""
    *_, last = lines = known.split("\n")
    if last.startswith("A: ") and len(lines) > 1:
        return last[3:]
    if "####" in last and (result := last.rpartition("####")[2].strip()):
        return result
    for line in reversed(lines):
        if boxes := re.findall(f"{BOX}([^{BOX}{END_BOX}]*){END_BOX}", line):
            return ", ".join(dict.fromkeys(boxes))
    return known


def sentences(text: str) -> list[str]:
    text = re.sub(r"(?im)^ ?step \d+[:.)] ?", "", text)
    if re.search(r"(?m)^ ?1[.)] ", text) and re.search(r"(?m)^ ?2[.)] ", text):
        text = re.sub(r"(?m)^ ?\d+[.)] ", "", text)
    text = re.sub(r"(?i)(answer(?: is)?:|answer is|\bnot|\bor|\bthan)\s*\n", r"\1 ", text)
    found = [each.strip() for each in _SENTENCE_END.split(text.replace(" ####", "\n####"))]
    return [each for each in found if not _COURTESY.match(each)] or [text]


def claims(answer: str) -> list[str]:
    """Each statement of the result. The answer is right only if all are, and there may be none to read."""
    said = sentences(answer)
    marked = [at for at, each in enumerate(said) if BOX in each or _MARK.search(each)]
    at = marked[-1] if marked else 0 if _is_figure(said[0]) else len(said) - 1
    chosen, later = [said[at]], said[at + 1 :]
    if any(map(_SECOND_THOUGHT.search, later)):
        return []
    if later and re.search(r"\d", later[-1]):
        chosen.append(later[-1])
    if at and (at - 1 in marked if marked else _are_rivals(said[at - 1], said[at])):
        chosen.append(said[at - 1])
    return [] if max(map(len, chosen)) > MAX_CLAIM else [_gist(each) for each in chosen]


def _is_figure(sentence: str) -> bool:
    return bool(re.fullmatch(r"\W{0,2}\d[\d.,/]*(?: ?[a-z%]+)?\.?", sentence))


def _are_rivals(first: str, second: str) -> bool:
    """Two short lines of one sort are a list, and not a step and its result."""
    lengths = {len(first.split()), len(second.split())}
    if max(lengths) > 3 or re.search("[=:]", first + second) or _THEREFORE.match(second):
        return False
    have_digits = {bool(re.search(r"\d", each)) for each in (first, second)}
    return have_digits == {False} or (have_digits == {True} and lengths != {2, 3})


def _gist(sentence: str) -> str:
    """Without what leads up to the result, and the reason that follows it."""
    before, *conclusions = _THEREFORE.split(sentence)
    if conclusions and BOX not in before and not re.search(rf"(?i)\b(?:{HEDGE})\b", before):
        sentence = conclusions[-1]
    head, *reasons = _REASON.split(sentence, maxsplit=1)
    if BOX in head or (BOX not in sentence and not _rival_among(reasons)):
        sentence = head
    if BOX in sentence:
        before, _, boxed = sentence.partition(BOX)
        clause = before.rpartition(", ")[2]
        qualified = doubts(clause) or re.search(r"(?:than|least|most|[<>≤≥]=?|\b[lg]eq?|pm) ?$|-$", clause)
        sentence = (clause if qualified else "") + boxed.replace(BOX, "").replace(END_BOX, "")
    elif (marks := list(_MARK.finditer(sentence))) and not doubts(sentence[: marks[-1].start()]):
        sentence = sentence[marks[-1].end() :]
    result = _LEAD.sub("", bare(sentence), count=1)
    return bare(result if result == bare(sentence) else result.rstrip("!"))  # A lone 5! may be 120.


def _rival_among(reasons: list[str]) -> bool:
    return any(
        re.search(rf"(?i)\b(?:{HEDGE}|actually)\b|[,;] (?:or|but)\b|\bor \W?\d", each) for each in reasons
    )
