"""A set of examples, or of formulas, is a whole number with a bit for each."""

from collections.abc import Iterable, Iterator


def members(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def commonest(sets: Iterable[int], among: int) -> int:
    """Those of `among` that are in the most sets. They are all counted at once, in binary."""
    digits: list[int] = []
    for carry in sets:
        carry &= among
        for index, digit in enumerate(digits):
            if not carry:
                break
            digits[index], carry = digit ^ carry, digit & carry
        if carry:
            digits.append(carry)
    for digit in reversed(digits):
        among = among & digit or among
    return among
