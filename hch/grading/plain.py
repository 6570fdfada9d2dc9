"""Text without the differences that Unicode, LaTeX, Markdown and punctuation make.

Every pattern here meets text of any length, so none may scan the same stretch twice.
"""

import re
import unicodedata

BOX, END_BOX = "⟦", "⟧"
MAX_BRACES = 8
"""LaTeX that nests deeper is left as it is written."""

_SIGNS = str.maketrans(
    dict.fromkeys("−‐‑‒–﹣", "-")
    | dict.fromkeys("‘’ʼ", "'")
    | dict.fromkeys("“”„«»「」", '"')
    | dict.fromkeys("×·⋅", "*")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys("\ufeff\u200b\u200e\u200f\u00ad", "")
    | {"π": " pi ", "√": " sqrt ", "∞": " infty ", "。": ".", "ı": "i", "\u0338": "≠"}
)
_LATEX = [
    (r"\\\\", " ; "),
    (r"\\(?:left|right|displaystyle)(?![a-z])|\\[!()\[\]]", ""),
    (r"\\[,;: ]|\\q?quad", " "),
    (r"\{,\}", ","),
    (r"\^ ?(?:\\circ|\{\\circ\})|\\degree", "°"),
    (r"\\(?:times|cdot)(?![a-z])", "*"),
    (r"\\[dtc]frac", r"\\frac"),
    (r"\\frac ?(\d)", r"\\frac{\1}"),
    (r"(\\frac\{[^{}]*\}|\\sqrt|\\boxed) ?(\d+(?=[$ ])|\d)", r"\1{\2}"),
    (r"\\\{", "⦃"),
    (r"\\\}", "⦄"),
]
_FRACTION = re.compile(r"(?P<whole>(?<=\d))?\\frac ?\{([^{}]*)\} ?\{([^{}]*)\}")
_COMMAND = re.compile(r"(\\(?!frac)[a-z]+|[\^_]) ?\{([^{}]*)\}")
_WORD = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[.:]\d+)*|[^\W\d_]+|(?<=\w)!(?=\S)|[^\s.,;:!?\"'_`—¿¡]")


def plain(text: str) -> str:
    """What was boxed stands between `BOX` and `END_BOX`."""
    if not text.isascii():
        text = _unicode(text)
    text = re.sub(r"[^\S\n]+", " ", text.replace("\r", "\n"))
    text = re.sub(r"<<[^<>=]*=[^<>]*>>", "", text)  # The sums that GSM8K notes for a calculator.
    text = re.sub(r"(?<![\w*])(\*\*?|__|`)([^\s*_`][^*_`\n]*)\1(?![\w*])", r"\2", text)
    text = re.sub(r"(?<!\\)\$\$?((?:\\\$|[^$\n]){1,300}?)(?<!\\)\$\$?(?!\d)", r"\1", text)
    if "\\" in text or "{" in text:
        text = _latex(text)
    return re.sub(" +", " ", text.replace("$$", "")).strip()


def _unicode(text: str) -> str:
    text = re.sub("[⁰¹²³⁴-⁹⁺⁻]+", r"^\g<0>", text.replace("º", "°"))
    text = re.sub(r"(?<=\d)[¼-¾⅐-⅞]", r" \g<0>", text)
    # A piece at a time, because sorting a long run of accents takes quadratic time.
    text = re.sub(r"[^\0-\x7f]{1,64}", lambda found: unicodedata.normalize("NFKD", found[0]), text)
    return re.sub("(?<=[A-Za-z])[\u0300-\u036f]+", "", text.translate(_SIGNS))


def _latex(text: str) -> str:
    for pattern, replacement in _LATEX:
        text = re.sub(pattern, replacement, text)
    for _ in range(MAX_BRACES):
        text = _COMMAND.sub(_command, _FRACTION.sub(_fraction, text))
    text = re.sub(r"\\([$%&#])", r"\1", text)
    return re.sub(r"\\(?=[a-zA-Z])", " ", text).replace("⦃", "{").replace("⦄", "}")


def _fraction(found: re.Match[str]) -> str:
    return f"{' ' * (found['whole'] is not None)}{_grouped(found[2])}/{_grouped(found[3])}"


def _command(found: re.Match[str]) -> str:
    name, inside = found[1].lstrip("\\"), found[2]
    if name in ("boxed", "fbox"):
        return BOX + inside.strip() + END_BOX
    if name.startswith(("text", "math", "mbox")):
        return inside
    return name + _grouped(inside) if name in "^_" else f" {name}({inside})"


def _grouped(term: str) -> str:
    term = term.strip()
    return term if re.fullmatch(r"-?[\d.]+|\\?[a-zA-Z]+|sqrt\(\w+\)", term) else f"({term})"


def bare(text: str) -> str:
    """Without the full stop, quotes and brackets around it. Those of a pair or an interval stay."""
    for _ in range(3):
        text = text.lstrip(" \"'`,:").rstrip(" \"'`.,;")
        inside = text[1:-1]
        if text[:1] + text[-1:] in ("()", "[]") and not re.search(r"[()\[\]]|,(?!\d{3}\b)", inside):
            text = inside
    return text


def words(text: str) -> list[str]:
    """The words, numbers and symbols of plain text. A sign, a decimal point and the + of C++ all count."""
    text = bare(text).casefold().replace(" & ", " and ")
    text = re.sub(r"(?<=[^\W\d]{2})-(?=[^\W\d])|(?<=[^\W\d])-(?=[^\W\d]{2})", " ", text)
    text = re.sub(r"(?<=\b[a-z])\.(?=[a-z]\b)|(?<=[a-z])'(?=[a-z])", "", text)
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    text = re.sub(r"sqrt ?\((\w+)\)", r"sqrt \1", text)
    if not re.search(r"[\d+*/^=-]|\b[a-z]\b", text):
        text = re.sub(r"[()\[\]]", " ", text)
    return _WORD.findall(text)
