"""Reads numbers as people write them, and compares them exactly, as fractions."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from text_to_num import alpha2digit  # type: ignore[import-untyped]

from hch.grading.final import doubts, sentences
from hch.grading.plain import bare

_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "k": 10**3, "lakh": 10**5, "million": 10**6}
_SCALES |= {"crore": 10**7, "billion": 10**9, "bn": 10**9, "trillion": 10**12}
_SCALE = "|".join(_SCALES)
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_SPELLINGS = (
    "$ dollar usd, € euro eur, £ pound lb gbp, ¥ yen, ₹ rupee, ¢ cent, % percent, ° degree, m meter metre"
    ", km kilometer kilometre, cm centimeter centimetre, mm millimeter millimetre, mi mile, ft foot feet"
    ", in inch inche, yd yard, g gram, kg kilogram, oz ounce, l liter litre, ml milliliter, s sec second"
    ", min minute, h hr hour, yr year, c celsius, f fahrenheit, per /, mph, am, pm"
)
_UNITS = {name: names.split()[0] for names in _SPELLINGS.split(", ") for name in names.split()}

_NUMBER = re.compile(
    rf"""(?P<sign>-|\+|\bminus\ |\bnegative\ )? (?:(?:\bUS)?(?P<money>[$€£¥₹])\ ?)? (?P<late_sign>-)?
    (?: (?:(?P<whole>\d+)(?:\ and\ |\ ))? (?P<above>\d+)\ ?/\ ?(?P<below>0*[1-9]\d*)
      | (?P<decimal>(?:[1-9]\d{{0,2}}(?:(?:,\d\d)*(?:,\d{{3}})+|(?:\ \d{{3}})+)(?!\d)|\d+)(?:\.\d+)?|\.\d+)
        (?:(?:e|\ ?[*x]\ ?10\^)(?P<exponent>[-+]?\d{{1,3}})(?!\d))? )
    (?P<scales>(?:(?:\ (?!k))?(?:{_SCALE})\b)*)""",
    re.I | re.X,
)
# These make a number a bound, an estimate, or a part of a formula or of a name such as B52 or Apollo 13.
_CHANGED_BY_BEFORE = re.compile(
    r"(?i:\b(?:than|least|most|over|under|above|below|before|after|until|within|between|from|up to|close to"
    r"|near|nearly|almost|about|around|roughly|approx\w*|circa|exceeds?|less then|more then|twice|double"
    r"|times|plus|sqrt|log|(?:m(?:ax|in)imum|multiple|factor|root|square) of)\b"
    r"\W*(?:(?:a|the|total|of|equal|to) )*)$"
    r"|[<>=≤≥≦≧≈~±^*/+|!—-][ ($]*$|[\w#@.{]$|\w\($|\\[a-z]+ $"
    r"|(?:^|\b(?=[A-Z]))(?!(?i:total|all|just|only|exactly|is|usd|in|at|by|for|on) )[A-Za-z]+ $"
)
_CHANGED_BY_AFTER = re.compile(
    r"(?i:\b(?:at (?:least|most)|and (?:up|above|over|below|under|more)|upwards?|max|plus|minus|squared|cubed"
    r"|factorial|below|divided|multiplied|pi|\w+illions?|lakhs|crores)\b)|[<>≤≥±+*^\\]"
    r"|^(?:[-_:.,'(]\S|-| [-/] |!| (?:first|third|\w+[fxnu]ths?)\b)"
)
# What stands before the last equals sign makes it an equation to solve, a bound, or one of several.
_EQUATION = re.compile(
    r"\d[a-z]\b(?! ?\d)|\b[a-z] ?[-+*/^]|[-+*/^] ?[a-z]\b|^[a-z]{2} ?$|(?:sin|cos|tan|log) ?\(?[a-z]\b"
    r"|[<>]$|= ?\S+, "
)


@dataclass(frozen=True)
class Quantity:
    """A number with its unit. `places` is how many decimal places were written."""

    value: Fraction
    unit: tuple[str, ...] = ()
    places: int = 0

    def matches(self, key: "Quantity", tolerance: Fraction) -> bool | None:
        """Says whether this quantity equals the key.

        Returns None if they may differ only in their units, in rounding, or by writing 1.000 for 1,000.
        """
        shorter, longer = sorted((self.unit, key.unit), key=len)
        is_rate = longer[len(shorter) :][:1] in (("per",), ("square",), ("cubic",)) and shorter != ("$",)
        if shorter and (longer[: len(shorter)] != shorter or is_rate) and {*shorter, *longer} != {"$", "¢"}:
            return None
        mine, theirs = self._in_terms_of(key), key._in_terms_of(self)
        if any(abs(a - b) <= tolerance for a in mine for b in theirs):
            return True
        gap, places = abs(mine[0] - theirs[0]), [each for each in (self.places, key.places) if each]
        rounded = places and gap * 10 ** min(places) < 1 and gap * 20 < abs(key.value)
        has_thousands_point = self.places == 3 and self.value * 1000 == key.value
        return None if (rounded and not tolerance) or has_thousands_point else False

    def _in_terms_of(self, other: "Quantity") -> list[Fraction]:
        """Lists the values that this may stand for: 60% is 60 or 0.6, but 60 cents are only $0.60."""
        if self.unit[:1] not in (("%",), ("¢",)) or self.unit[:1] == other.unit[:1]:
            return [self.value]
        return [self.value / 100] if other.unit else [self.value, self.value / 100]


@lru_cache(maxsize=256)  # All runs of a question have the same key.
def quantity(key: str) -> Quantity | None:
    """Reads a text that is one number with its unit, and nothing more."""
    text = _in_digits(bare(re.sub(r"^[a-zA-Z] ?= ?", "", key)))
    found = _NUMBER.match(text)
    if not found or doubts(text) or re.search(r"[\d,(=]|(?: \S+){5}", text[found.end() :]):
        return None
    return _read(found)


def compare(final: str, key: Quantity, tolerance: Fraction) -> bool | None:
    """Compares the one number that the text states. A text with several is wrong if none is near the key."""
    if doubts(final) or re.fullmatch(r"\[.*,.*[)\]]|\(.*,.*\]", final):
        return None
    text = _in_digits(bare(_outcome(final)))
    found = list(_NUMBER.finditer(text))
    if len({_value(each) for each in found}) == 1 and not re.search(
        r"\d[-+*/x, ]+\d", _NUMBER.sub("0", text)
    ):
        stated = [_read(each) for each in found]
        return stated[-1].matches(key, tolerance) if stated[-1] and all(stated) else None
    is_one_amount = re.search(
        r"0(?:[\W_]*| [a-z]+,? (?:and |of )?)0", _NUMBER.sub("0", text)
    )  # 2 hours 30 min
    is_far = all(abs(abs(each) - abs(key.value)) >= 1 + tolerance for each in values(final))
    return False if found and is_far and not is_one_amount and not key.unit else None


def values(text: str) -> set[Fraction]:
    """Returns every number in the text."""
    return {_value(found) for found in _NUMBER.finditer(_in_digits(text))}


def _outcome(final: str) -> str:
    """Returns what follows the last equals sign, if the text only works out sums or sets one variable."""
    steps = [each for each in sentences(final.replace("\n=", " =")) if re.search(r"\d", each)]
    left, _, right = final.rpartition("=")
    if all("=" in each for each in steps) and not _EQUATION.search(left):
        return right
    return re.sub(r" \((?:[\d $.]+[-+*/x])+[\d $.]+\)$", "", final)


def _in_digits(text: str) -> str:
    """Writes number words as digits, and the powers in units as words."""
    if not re.search(r"[^\W\d]", text):
        return text
    for power, word in ((2, "square"), (3, "cubic")):
        text = re.sub(rf"(?<= )([ckm]?m|ft|in|[a-z]{{4,9}})\^{power}\b", rf"\1 {word}", text)
    text = re.sub(
        r"(?i)\b(?:no|the|each|every|any|this|that|which) one\b(?![ -]\w*(?:d|ion)\b)|\bone of", "it", text
    )
    text = re.sub(rf"(?i)(?<!half )(?<!of )\ban? (?=(?:{_SCALE})\b)", "one ", text)
    text = re.sub(r"(?i)^half\b", "a half", text)
    text = re.sub(rf"(?i)\b(an?|one|two|three|four)[ -]({'|'.join(_PARTS)})s?\b", _fraction, text)
    pieces = re.split(rf"(?i)((?<=\d) (?:{_SCALE})\b|(?<=\d) seconds?\b)", text)
    return "".join(each if at % 2 else _spelled_out(each) for at, each in enumerate(pieces))


def _spelled_out(text: str) -> str:
    text = re.sub(r"(?<=thousand),|(?<=million),", "", text)
    decimal = re.fullmatch(r"(.* point .*?)( (?:thousand|[mb]illion)\b.*)", text)
    spoken, scale = decimal.groups() if decimal else (text, "")
    return f"{alpha2digit(spoken, 'en', 0)}{scale}"


def _fraction(found: re.Match[str]) -> str:
    return f"{ {'two': 2, 'three': 3, 'four': 4}.get(found[1].lower(), 1) }/{_PARTS[found[2].lower()]}"


def _value(found: re.Match[str]) -> Fraction:
    if found["decimal"]:
        value = Fraction(f"{re.sub('[, ]', '', found['decimal'])}e{found['exponent'] or 0}")
    else:
        value = int(found["whole"] or 0) + Fraction(int(found["above"]), int(found["below"]))
    for scale in re.findall(_SCALE, found["scales"].lower()):
        value *= _SCALES.get(scale, 1)
    return -value if (found["sign"] not in (None, "+")) != bool(found["late_sign"]) else value


def _read(found: re.Match[str]) -> Quantity | None:
    """Returns None if the words around a number change its meaning."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    if _CHANGED_BY_BEFORE.search(before.lower() if found["money"] else before):
        return None
    if _CHANGED_BY_AFTER.search(after) or re.match(r"0\d", found["decimal"] or ""):
        return None
    names = re.findall(r"[^\W\d]+|[%°/$€£¥₹¢]", re.split(r"[,;(\n]", after)[0].replace("per cent", "%"))
    if names and after.lstrip().startswith(names[0]) and _is_no_unit(names[0], found):
        return None
    unit = " ".join([found["money"] or "", *map(_unit, names)]).replace("mph", "mi per h")
    places = len((found["decimal"] or "").partition(".")[2]) * (not found["exponent"] and not found["scales"])
    return Quantity(_value(found), tuple(dict.fromkeys(unit.split())), places)


def _is_no_unit(name: str, found: re.Match[str]) -> bool:
    """Says whether the word after a number is part of it, as in 2x, $5m, the 1990s and 12 Angry Men."""
    is_joined = found.string[found.end()] != " "
    if is_joined and (name == "M" or (name == "m" and found["money"]) or found[0][-1] + name == "0s"):
        return True
    if _unit(name) in _UNITS or (name == "a" and not is_joined):
        return False
    return is_joined or (name.istitle() and len(name) > 3) or (len(name) == 1 and name.islower())


def _unit(name: str) -> str:
    """Returns one spelling for each unit. A symbol keeps its letter case, since mW is not MW."""
    word = name.lower()
    known = (
        None
        if re.fullmatch("M.?", name)
        else _UNITS.get(word) or _UNITS.get(word[:-1] * (word[2:].endswith("s")))
    )
    return known or (name if len(name) <= 3 else word.removesuffix("s"))
