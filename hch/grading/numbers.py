"""Numbers as people write them, read exactly: no float is ever made."""

import re
from dataclasses import dataclass
from fractions import Fraction

from text_to_num import alpha2digit  # type: ignore[import-untyped]

from hch.grading.claims import doubts
from hch.grading.plain import bare

_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "k": 10**3, "grand": 10**3, "lakh": 10**5}
_SCALES |= {"million": 10**6, "crore": 10**7, "billion": 10**9, "bn": 10**9, "trillion": 10**12}
_ORDINALS = "half third quarter fifth sixth seventh eighth ninth tenth"
_PARTS = {name: parts for parts, name in enumerate(_ORDINALS.split(), 2)}
_PARTS |= {"halve": 2, "fourth": 4, "twelfth": 12, "hundredth": 100, "thousandth": 1000}
_SPELLINGS = (
    "$ dollar usd buck, € euro eur, £ pound lb gbp, ¥ yen, ₹ rupee, ¢ cent, % percent pct, ° degree deg"
    ", m meter metre, km kilometer kilometre, cm centimeter centimetre, mm millimeter millimetre, mi mile"
    ", ft foot feet, in inch inche, yd yard, g gram, kg kilogram kilo, mg milligram, oz ounce, l liter litre"
    ", ml milliliter millilitre, gal gallon, s sec second, min minute, h hr hour, day, week, yr year, month"
    ", c celsius, f fahrenheit, per /, mph, kph, am, pm, w watt, v volt, j joule, hz hertz, gb, mb, kb"
)
_POWERS = {"2": "square", "3": "cubic"}
_UNITS = {name: names.split()[0] for names in _SPELLINGS.split(", ") for name in names.split()}

_SMALL = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b"
)
_LARGE = r"(?:hundred|thousand|million|billion)\b"
_PRONOUN = re.compile(
    r"(?i)\b(no|the|each|every|any|this|that|which) one\b(?![ -]\w*(?:d|ion)\b)|\bone (?=of)"
)
_IN_WORDS = re.compile(
    rf"(?i)\b{_SMALL}(?:[ -]{_LARGE}(?:(?:,| and) {_SMALL})?|[ -]{_SMALL}| point(?: {_SMALL})+(?! {_SMALL}))*"
)
_SCALE = "|".join(_SCALES)
_DIGITS = r"[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:\ \d{3})+|(?:'\d{3})+)(?!\d)|\d+"
_NUMBER = re.compile(
    rf"""(?P<sign>-|\+|\bminus\ |\bnegative\ )? (?:(?:\bUS)?(?P<money>[$€£¥₹])\ ?)? (?P<late_sign>-)?
    (?: (?:(?P<whole>\d+)(?:\ and\ |\ ))? (?P<above>\d+)\ ?/\ ?(?P<below>0*[1-9]\d*)
      | (?P<decimal>(?:{_DIGITS})(?:\.\d+)?|\.\d+)
        (?:(?:e|\ ?[*x]\ ?10\^)(?P<exponent>[-+]?\d{{1,3}})(?!\d))? )
    (?P<scales>(?:(?:\ of)?(?:\ an?)?\ ?(?:{_SCALE})\b)*)""",
    re.I | re.X,
)
_QUALIFIER_BEFORE = re.compile(
    r"(?:\b(?:than|least|most|over|under|above|below|beyond|past|before|after|until|within|between|from|up to"
    r"|close to|near|nearly|almost|about|around|roughly|approx\w*|circa|exceed\w*|surpass\w*|[lg]eq?|[lg]t|pm"
    r"|(?:max|min)(?:imum)?(?: of)?|(?:upwards?|short|shy|north|south|excess|multiple|factor|power|root"
    r"|square|cube|inverse|negative|negation|reciprocal|fraction) of|bound(?: is| of)?"
    r"|as (?:many|much|few) as|twice|double|triple|times|plus|minus|sqrt"
    r"|log|ln|sin|cos|tan)\b\.?(?: equal to)?"
    r"|\b(?:than|(?:less|more|fewer|\w+er) then|at least|at most|above|below|exceeds?)\b\W*(?:\w+\W+){0,3}"
    r"|[<>≤≥⩽⩾≦≧≈~±∓^*/+|!—-]=?)[ (]*$",
    re.I,
)
_QUALIFIER_AFTER = re.compile(
    r"\b(?:at (?:the )?(?:very )?(?:least|most|best|worst)|and (?:up|upwards|above|over|below|under|more|less"
    r"|higher|lower|older|some|change)|max|maximum|minimum|tops|plus|minus|ish|give or take|something|too"
    r"|squared|cubed|factorial|below|negative|bound|limit|pi|sqrt|\w+illions?|hundreds|thousands)\b"
    r"|\b(?:lakhs|crores|upwards?|and counting|divided by|multiplied by|than [a-z])\b"
    r"|^ (?:first|second$|\w+(?:[fxnu]|igh|ur)ths?\b|thirds?\b|mil\b|mn\b|point\b)|[<>≤≥±+*^]",
    re.I,
)
_SUM = re.compile(r"\d[^-+*/]*[-+*/x] ?[$(]*\.?\d")
_ASIDE = re.compile(
    r"(?i)^if\b|\bnot (?!(?:be )?(?:equal|right|correct|true|the|it|sure|certain)\b)(?=[a-z]{2})"
)
_CIRCUMSTANCE = re.compile(r"\b(?:in|for|over|after) (?:the |all |those )?(?:first |last )?$")
_OPENERS = "total answer all just only is equals usd eur gbp rs in at by for of on with costs makes has takes"


@dataclass(frozen=True)
class Quantity:
    """`places` is how many decimal places were written."""

    value: Fraction
    unit: tuple[str, ...] = ()
    places: int = 0

    def matches(self, key: "Quantity", tolerance: Fraction) -> bool | None:
        """None where one may be the other in another unit, rounded, or written as 1.000 for 1,000."""
        mine, theirs = self._in_terms_of(key), key._in_terms_of(self)
        if not _fit(self.unit, key.unit) and {self.unit[0], key.unit[0]} != {"$", "¢"}:
            return None
        if any(abs(a - b) <= tolerance for a in mine for b in theirs):
            return True
        gap, places = abs(mine[0] - theirs[0]), [each for each in (self.places, key.places) if each]
        rounded = places and gap * 10 ** min(places) < 1 and gap * 20 < abs(key.value)
        has_thousands_point = self.places == 3 and self.value * 1000 == key.value
        return None if (rounded and not tolerance) or has_thousands_point else False

    def _in_terms_of(self, other: "Quantity") -> list[Fraction]:
        """60% may stand for 60 or for 0.6, but 60 cents are only $0.60."""
        if self.unit[:1] not in (("%",), ("¢",)) or self.unit[:1] == other.unit[:1]:
            return [self.value]
        return [self.value / 100] if other.unit else [self.value, self.value / 100]


def _fit(unit: tuple[str, ...], key: tuple[str, ...]) -> bool:
    shorter, longer = sorted((unit, key), key=len)
    rest = longer[len(shorter) :]
    is_another = rest[:1] in (("per",), ("square",), ("cubic",)) and shorter != ("$",)
    return not shorter or (longer[: len(shorter)] == shorter and not is_another)


def in_digits(text: str) -> str:
    """With number words as digits, and no digits in units."""
    text = re.sub(
        r"(?<![a-z])([ckm]?m|ft|in|units)\^([23])\b", lambda found: f"{found[1]} {_POWERS[found[2]]}", text
    )
    text = _PRONOUN.sub(lambda found: f"{found[1] or ''} it ", text)
    text = re.sub(rf"(?i)(?<!half )(?<!of )\ban? (?=(?:{_SCALE})\b)", "one ", text)
    text = re.sub(r"(?i)\b(one|three)[ -]quarters?\b", r"\1 fourth", text)
    text = _IN_WORDS.sub(_cardinal, text)
    text = re.sub(rf"(?i)\b(\d+(?! quarter)|an?)[ -]({'|'.join(_PARTS)})s?\b(?![ -]grade)", _part, text)
    return re.sub(r"(?i)^half\b", "1/2", text)


def _cardinal(found: re.Match[str]) -> str:
    """The scale of "two point five million" is left for `_NUMBER`."""
    decimal = re.fullmatch(rf"(?i)(.* point .*?)((?: {_LARGE})*)", found[0])
    spoken, scale = decimal.groups() if decimal else (found[0], "")
    return f"{alpha2digit(spoken.replace(',', '').lower(), 'en', 0)}{scale}"


def _part(found: re.Match[str]) -> str:
    return f"{found[1] if found[1].isdigit() else 1}/{_PARTS[found[2].lower()]}"


def values_in(text: str) -> list[Fraction]:
    return [_value(found) for found in _NUMBER.finditer(in_digits(text))]


def _value(found: re.Match[str]) -> Fraction:
    if found["decimal"]:
        value = Fraction(re.sub("[, ']", "", found["decimal"])) * Fraction(10) ** int(found["exponent"] or 0)
    else:
        value = int(found["whole"] or 0) + Fraction(int(found["above"]), int(found["below"]))
    for scale in re.findall(_SCALE, found["scales"].lower()):
        value *= _SCALES[scale]
    is_negative = (found["sign"] not in (None, "+")) != bool(found["late_sign"])
    return -value if is_negative else value


def quantity(text: str) -> Quantity | None:
    """The text as one number with its unit, if it is no more than that."""
    text = in_digits(bare(re.sub(r"^[a-zA-Z] ?= ?", "", text)))
    found = _NUMBER.match(text)
    if not found or doubts(text) or len(text[found.end() :].split()) > 4:
        return None
    return None if re.search(r"[\d,(!]", text[found.end() :]) else _read(found)


def stated(claim: str, worked_out: Fraction | None = None) -> Quantity | None:
    """The one number that a sentence gives. Among several, it is the one that a sum has just worked out."""
    left, _, right = claim.rpartition("=")
    if doubts(_ASIDE.sub("", claim) if _SUM.search(left) else claim) or re.search("[<>≤≥] ?=", claim):
        return None
    if len(re.findall(r"(?:^|, |and )[a-z] ?=", claim)) > 1:
        return None
    text = re.sub(r"(?<=\S) \((?:[\d $.]+[-+*/x])+[\d $.]+\)$", "", in_digits(bare(right)))
    numbers = list(_NUMBER.finditer(text))
    if len({_value(each) for each in numbers}) > 1:
        while len(numbers) > 1 and _CIRCUMSTANCE.search(text[: numbers[-1].start()]):
            numbers.pop()
        is_result = _value(numbers[-1]) == worked_out and (len(numbers) == 1 or not left)
        return _read(numbers[-1]) if is_result and _is_prose(text) else None
    read = [_read(each) for each in numbers]
    return read[-1] if read and all(read) and (len(read) == 1 or _is_restated(text)) else None


def omits(claim: str, key: Quantity) -> bool:
    """Whether a sentence with several numbers has none that could be the key."""
    values = values_in(claim)
    far = all(abs(abs(each) - abs(key.value)) >= 1 for each in values)
    return len(values) > 1 and far and _is_prose(in_digits(claim)) and not doubts(claim) and not key.unit


def _is_prose(text: str) -> bool:
    """It is no sum, range or list, and no one measure such as 2 hours 30 minutes."""
    joined = r"\d(?:[\W_]*|(?: [a-z]+)?,? (?:and |to |x |plus |minus |times |out of |of |\w+ than )?\W*)\d"
    return not re.search(joined, re.sub(r"(?:in|for) 0 [a-z]", "in time", _NUMBER.sub("0", text)))


def _is_restated(text: str) -> bool:
    return _is_prose(text) or bool(re.fullmatch(r"[^()]+ \([^()]+\)[a-z ]*", text))


def _read(found: re.Match[str]) -> Quantity | None:
    """None if what stands around the number makes it a bound, or part of a name or of another number."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    if _QUALIFIER_BEFORE.search(before) or _QUALIFIER_AFTER.search(after):
        return None
    if (
        (_ends_a_name(before) and not found["money"])
        or _runs_on(found, after)
        or re.match(r"0\d", found["decimal"] or "")
    ):
        return None
    names = re.findall(r"[^\W\d]\w*|[%°/$€£¥₹¢]", re.split(r"[,;(]", after)[0].replace("per cent", "%"))
    unit = [
        _UNITS.get(name) or _UNITS.get(name.removesuffix("s"), name.removesuffix("s"))
        for name in map(str.lower, names)
    ]
    spelled_out = (
        " ".join([found["money"] or "", *unit]).replace("mph", "mi per h").replace("kph", "km per h")
    )
    places = len((found["decimal"] or "").partition(".")[2]) * (not found["exponent"] and not found["scales"])
    return Quantity(_value(found), tuple(dict.fromkeys(spelled_out.split())), places)


def _ends_a_name(before: str) -> bool:
    """As in B52, Catch-22 and Apollo 13."""
    if re.search(r"[\w#@.]$|\w\($", before) and not before.endswith(" "):
        return True
    last = re.search(r"([^\W\d][\w']*) $", before)
    if not last or last[1].lower() in _OPENERS.split() or "'" in last[1]:
        return False
    return last[1][0].isupper() or last.start() == 0


def _runs_on(found: re.Match[str], after: str) -> bool:
    """As in 2x, 5!, $5m, the 1990s, 7-Eleven and 12 Angry Men."""
    is_factorial = after == "!" and not found.start() and _value(found) <= 20
    if re.match(r"[-_:.,'(]\S|-| [-/] ?(?:\W?\d|[a-z]\b)|/\d", after) or is_factorial:
        return True
    following = re.match(r"( ?)([^\W\d]+)", after)
    if not following:
        return False
    gap, word = following.groups()
    if word == "M" or (word == "m" and found["money"]) or (not gap and word == "s" and found[0][-1] == "0"):
        return True
    if word.lower() in _UNITS or word.lower().removesuffix("s") in _UNITS:
        return False
    return not gap or word.istitle() or (len(word) == 1 and word != "a")
