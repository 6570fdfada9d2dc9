"""The machine that evaluates nodes and calls procedures.

Whatever evaluates returns a value, or else None, for one of two reasons:
- It ended in a tail call, and has left the node to go on with in `next`. So tail calls take no space.
- It was suspended. Each caller then records what it has left to do, by `suspend`, and returns None too.
  `finish` keeps those records on a stack of its own, and resumes them one by one.

The machine suspends whenever the host's stack is `HOST_DEPTH` deep, so recursion is limited only by fuel.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from scheme.core.data import MANY, Failure, Procedure, SchemeError, Signature, make_list
from scheme.core.environment import Globals
from scheme.core.meter import Meter
from scheme.core.printer import show

HOST_DEPTH = 64


class Frame:
    """The variables of one call, in slots that fill up in order. An empty slot holds None."""

    __slots__ = ("first", "fourth", "globals", "more", "parent", "second", "third")
    parent: Frame
    globals: Globals
    first: object
    second: object
    third: object
    fourth: object
    more: Any

    def get(self, slot: int) -> object:
        if slot < 2:
            return self.first if slot == 0 else self.second
        if slot < 4:
            return self.third if slot == 2 else self.fourth
        return self.more[slot - 4] if self.more is not None and slot - 4 < len(self.more) else None

    def put(self, slot: int, value: object) -> None:
        if slot == 0:
            self.first = value
        elif slot == 1:
            self.second = value
        elif slot == 2:
            self.third = value
        elif slot == 3:
            self.fourth = value
        elif self.more is None:
            self.more = [value]
        elif slot - 4 < len(self.more):
            self.more[slot - 4] = value
        else:
            self.more.append(value)


def new_frame() -> Frame:
    frame = Frame.__new__(Frame)
    frame.first = frame.second = frame.third = frame.fourth = frame.more = None
    return frame


def top_frame(globals_: Globals) -> Frame:
    frame = new_frame()
    frame.globals = globals_
    return frame


def frame_of(values: list[Any]) -> Frame:
    frame = new_frame()
    for slot in range(len(values)):
        frame.put(slot, values[slot])
    return frame


class Node:
    """An analysed expression. Evaluating one never changes it, so it may serve any number of moves."""

    def __init__(self) -> None:
        self.price = MANY  # The whole cost of `quick`.
        self.relies = 0  # The `bit` of each name that `quick` takes to have its standard value.

    def quick(self, frame: Frame) -> object:
        """The value, found with no meter and no effect, or None to leave the work to `evaluate`."""
        return None

    def evaluate(self, m: Machine, frame: Frame) -> object:
        raise NotImplementedError

    def resume(self, m: Machine, pending: Pending, value: object) -> object:
        """Go on from where `suspend` was called, with the value that was awaited there."""
        raise NotImplementedError

    def catch(self, m: Machine, failure: Failure) -> object:
        """The value that a suspended node makes of a failure inside it, or None to pass the failure on."""
        return None


class Pending:
    """What a suspended node has left to do. At step -1, it has not begun."""

    __slots__ = ("arguments", "frame", "held", "node", "step")
    node: Node
    frame: Frame
    step: int
    held: object
    arguments: Any


class Lambda(Node):
    def __init__(self, signature: Signature, body: Node) -> None:
        self.price, self.relies = 1, 0
        self.signature = signature
        self.body = body

    def quick(self, frame: Frame) -> object:
        closure = Closure.__new__(Closure)
        closure.code = self
        closure.frame = frame
        return closure

    def evaluate(self, m: Machine, frame: Frame) -> object:
        m.pay(1)
        return self.quick(frame)


class Closure(Procedure):
    __slots__ = ("code", "frame")
    code: Lambda
    frame: Frame

    def signature(self) -> Signature:
        return self.code.signature


class Primitive(Procedure):
    """Its function takes the machine and then the arguments, and returns as `Node.evaluate` does."""

    def __init__(self, declared: Signature, function: Callable[..., object]) -> None:
        self.declared = declared
        self.function = function

    def signature(self) -> Signature:
        return self.declared


class Machine(Meter):
    """The state of one move. Nothing else is changed by evaluation."""

    frame: Frame  # That of `next`, or of the caller of a primitive.

    def __init__(self, fuel: int, setting: Any) -> None:
        Meter.__init__(self, fuel)
        self.setting = setting  # For the library: see `scheme.library.setting`.
        self.next: Node | None = None
        self.room = HOST_DEPTH
        self.suspended: list[Pending] = []  # The innermost is first.

    def finish(self, node: Node, frame: Frame) -> object:
        """The node's value. Raises a `Failure` that no `run` inside it has caught."""
        stack: list[Pending] = []
        value = self.suspend(node, frame, -1, None, None)
        while True:
            while self.suspended:
                stack.append(self.suspended.pop())
            if not stack:
                return value
            self.room = HOST_DEPTH
            try:
                value = self._resume(stack.pop(), value)
            except Failure as failure:
                value = self._recover(stack, failure)

    def value_of(self, node: Node, frame: Frame) -> object:
        """The value of a node that is not in tail position, or None if it was suspended."""
        if node.price <= self.fuel and not node.relies & frame.globals.altered:
            value = node.quick(frame)
            if value is not None:
                self.fuel -= node.price
                return value
        if self.room == 0:
            return self.suspend(node, frame, -1, None, None)
        self.room -= 1
        value = self._follow(node.evaluate(self, frame))
        self.room += 1
        return value

    def jump(self, node: Node, frame: Frame) -> object:
        """Evaluate a node in tail position."""
        self.next = node
        self.frame = frame
        return None

    def suspend(self, node: Node, frame: Frame, step: int, held: object, arguments: Frame | None) -> object:
        pending = Pending.__new__(Pending)
        pending.node, pending.frame, pending.step = node, frame, step
        pending.held, pending.arguments = held, arguments
        self.suspended.append(pending)
        return None

    def call(self, procedure: object, arguments: Frame, count: int, caller: Frame) -> object:
        """Call a procedure in tail position. The frame of its arguments is used up."""
        self.pay(1)
        if type(procedure) is Closure:
            closure = procedure
            signature = closure.code.signature
            if count != signature.most:
                _gather_rest(signature, arguments, count)
            return self.enter(closure.code.body, arguments, closure.frame)
        if type(procedure) is Primitive:
            self.frame = caller
            return self._call_primitive(procedure, arguments, count)
        raise SchemeError(f"cannot call {show(procedure)}: it is not a procedure")

    def enter(self, body: Node, arguments: Frame, parent: Frame) -> object:
        arguments.parent = parent
        arguments.globals = parent.globals
        return self.jump(body, arguments)

    def _call_primitive(self, primitive: Primitive, arguments: Frame, count: int) -> object:
        if not primitive.declared.accepts(count):
            raise SchemeError(primitive.declared.complaint(count))
        self.begin(primitive.declared.name)
        if count == 1:
            return primitive.function(self, arguments.first)
        if count == 2:
            return primitive.function(self, arguments.first, arguments.second)
        return primitive.function(self, *[arguments.get(slot) for slot in range(count)])

    def _follow(self, value: object) -> object:
        while value is None and self.next is not None:
            node, frame = self.next, self.frame
            self.next = None
            value = node.evaluate(self, frame)
        return value

    def _resume(self, pending: Pending, value: object) -> object:
        if pending.step < 0:
            return self.value_of(pending.node, pending.frame)
        return self._follow(pending.node.resume(self, pending, value))

    def _recover(self, stack: list[Pending], failure: Failure) -> object:
        while stack:
            pending = stack.pop()
            value = pending.node.catch(self, failure)
            if value is not None:
                return value
        raise failure


def _gather_rest(signature: Signature, arguments: Frame, count: int) -> None:
    """Leave a list of the further arguments in the slot of the rest parameter, and nothing after it."""
    if not signature.accepts(count):
        raise SchemeError(signature.complaint(count))
    rest = []
    for slot in range(signature.least, count):
        rest.append(arguments.get(slot))
        arguments.put(slot, None)
    arguments.put(signature.least, make_list(rest))
