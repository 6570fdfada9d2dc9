"""The reference in docs/scheme.md says what the code does."""

import re
from pathlib import Path

import pytest

from scheme import limits, trace
from scheme.core.environment import NAMES
from scheme.core.syntax import KEYWORDS
from service.examples import example_programs
from tests.scheme.running import cost, value

PAGE = (Path(__file__).parents[2] / "docs/scheme.md").read_text()
ROWS = re.findall(r"^\| (`.*`) \| .* \| `(.*)` \| `(.*)` \| (\d+) \| (\d+) \|$", PAGE, re.MULTILINE)

_USE_UP_THE_POOL = "(do ((i 0 (+ i 1))) ((= i 2000)) (make-list 256))"


def items(example):
    """Once the pool is empty, each item costs 1 more than it did."""
    late = cost(f"(begin {_USE_UP_THE_POOL} {example})") - cost(f"(begin {_USE_UP_THE_POOL} 1)") + 1
    return late - cost(example)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[1])
def test_an_example_has_its_value_and_price(row):
    _, example, wanted, fuel, charged = row
    assert (value(example), cost(example), items(example)) == (wanted, int(fuel), int(charged))


def test_every_form_and_name_is_listed_and_no_other():
    listed = {name for row in ROWS for name in re.findall("`(.*?)`", row[0])}
    selectors = {name.name for name in NAMES if re.fullmatch("c[ad]{2,4}r", name.name)}
    forms = {str(keyword) for keyword in KEYWORDS if keyword.symbol.keyword}
    assert listed | selectors == {name.name for name in NAMES} | forms


def test_every_limit_and_example_is_stated():
    figures = [
        figure for name, figure in (vars(limits) | vars(trace)).items() if re.match("MAX_|FREE_", name)
    ]
    assert len(figures) > 10
    assert {f"{figure:,}" for figure in figures} <= set(re.findall(r"\d[\d,]*\d|\d", PAGE))
    assert all(f"`{name}`" in PAGE for name in example_programs())
