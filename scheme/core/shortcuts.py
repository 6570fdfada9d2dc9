"""Faster nodes for calls of the commonest procedures.

A shortcut knows only the plain case, such as the sum of two numbers. For any other it gives None, and the
procedure itself is called. It is not taken where the name has lost its standard value. So a shortcut changes
no value, no error and no price.
"""

from typing import Any

from scheme.core.data import Empty, Pair, String, Symbol, cons, intern, is_eqv
from scheme.core.machine import Frame, Machine, Node, Pending, frame_of
from scheme.core.nodes import Call, Global

MAX_QUICK_PRICE = 48  # This bounds the depth of `quick`, and the work lost when it gives up.


class Shortcut(Node):
    """A call with one operand or two. Of one, `right` and its value are None."""

    def __init__(self, call: Call, name: Symbol) -> None:
        Node.__init__(self)
        self.call = call
        self.name = name
        self.left = call.operands[0]
        self.right = call.operands[1] if len(call.operands) == 2 else None
        price, self.relies = 3 + self.left.price, name.bit | self.left.relies
        if self.right is not None:
            price += self.right.price
            self.relies |= self.right.relies
        if price <= MAX_QUICK_PRICE:
            self.price = price

    def of(self, x: object, y: object) -> object:
        raise NotImplementedError

    def quick(self, frame: Frame) -> object:
        x = self.left.quick(frame)
        if x is None:
            return None
        if self.right is None:
            return self.of(x, None)
        y = self.right.quick(frame)
        return None if y is None else self.of(x, y)

    def evaluate(self, m: Machine, frame: Frame) -> object:
        if self.name.bit & frame.globals.altered:
            return self.call.evaluate(m, frame)
        m.pay(2)
        x = m.value_of(self.left, frame)
        return m.suspend(self, frame, 1, None, None) if x is None else self._go_on(m, frame, x)

    def resume(self, m: Machine, pending: Pending, value: object) -> object:
        if pending.step == 1:
            return self._go_on(m, pending.frame, value)
        return self._end(m, pending.frame, pending.held, value)

    def _go_on(self, m: Machine, frame: Frame, x: object) -> object:
        if self.right is None:
            return self._end(m, frame, x, None)
        y = m.value_of(self.right, frame)
        return m.suspend(self, frame, 2, x, None) if y is None else self._end(m, frame, x, y)

    def _end(self, m: Machine, frame: Frame, x: object, y: object) -> object:
        value = self.of(x, y)
        if value is None:
            return m.call(self.name.standard, frame_of([x, y]), len(self.call.operands), frame)
        m.pay(1)
        return value


class Car(Shortcut):
    def of(self, x: object, y: object) -> object:
        if type(x) is not Pair:
            return None
        pair = x
        return pair.car


class Cdr(Shortcut):
    def of(self, x: object, y: object) -> object:
        if type(x) is not Pair:
            return None
        pair = x
        return pair.cdr


class Cons(Shortcut):
    def of(self, x: object, y: object) -> object:
        return cons(x, y)


class IsPair(Shortcut):
    def of(self, x: object, y: object) -> object:
        return type(x) is Pair


class IsNull(Shortcut):
    def of(self, x: object, y: object) -> object:
        return type(x) is Empty


class Not(Shortcut):
    def of(self, x: object, y: object) -> object:
        return x is False


class IsEqv(Shortcut):
    def of(self, x: object, y: object) -> object:
        return is_eqv(x, y)


class IsEqual(Shortcut):
    def of(self, x: object, y: object) -> object:
        return None if type(x) is type(y) and (type(x) is Pair or type(x) is String) else is_eqv(x, y)


def _numbers(x: object, y: object) -> bool:
    return type(x) is float and type(y) is float


class Add(Shortcut):
    def of(self, x: Any, y: Any) -> object:
        return float(x) + float(y) if _numbers(x, y) else None


class Subtract(Shortcut):
    def of(self, x: Any, y: Any) -> object:
        return float(x) - float(y) if _numbers(x, y) else None


class Multiply(Shortcut):
    def of(self, x: Any, y: Any) -> object:
        return float(x) * float(y) if _numbers(x, y) else None


class Less(Shortcut):
    def of(self, x: Any, y: Any) -> object:
        return float(x) < float(y) if _numbers(x, y) else None


class Greater(Shortcut):
    def of(self, x: Any, y: Any) -> object:
        return float(x) > float(y) if _numbers(x, y) else None


class AtMost(Shortcut):
    def of(self, x: Any, y: Any) -> object:
        return float(x) <= float(y) if _numbers(x, y) else None


class AtLeast(Shortcut):
    def of(self, x: Any, y: Any) -> object:
        return float(x) >= float(y) if _numbers(x, y) else None


class Same(Shortcut):
    def of(self, x: Any, y: Any) -> object:
        return float(x) == float(y) if _numbers(x, y) else None


class IsZero(Shortcut):
    def of(self, x: Any, y: Any) -> object:
        return float(x) == 0 if type(x) is float else None


_SHORTCUTS: dict[tuple[Symbol, int], Any] = {}


def _offer(shortcut: type[Shortcut], operands: int, names: str) -> None:
    for name in map(intern, names.split()):
        name.bit = 1 << len(_SHORTCUTS)
        _SHORTCUTS[name, operands] = shortcut


_offer(Car, 1, "car first")
_offer(Cdr, 1, "cdr rest")
_offer(Cons, 2, "cons")
_offer(IsPair, 1, "pair?")
_offer(IsNull, 1, "null? empty?")
_offer(Not, 1, "not")
_offer(IsEqv, 2, "eq? eqv?")
_offer(IsEqual, 2, "equal?")
_offer(Add, 2, "+")
_offer(Subtract, 2, "-")
_offer(Multiply, 2, "*")
_offer(Less, 2, "<")
_offer(Greater, 2, ">")
_offer(AtMost, 2, "<=")
_offer(AtLeast, 2, ">=")
_offer(Same, 2, "=")
_offer(IsZero, 1, "zero?")


def hasten(call: Call) -> Node:
    """The call's shortcut if it has one, or else the call."""
    if type(call.operator) is not Global:
        return call
    name = call.operator.name
    shortcut = _SHORTCUTS.get((name, len(call.operands))) if name.bit else None
    return call if shortcut is None else shortcut(call, name)
