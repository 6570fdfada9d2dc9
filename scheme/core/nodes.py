"""The nodes of the core forms. Each pays 1 for itself, and its parts pay for themselves."""

from collections.abc import Generator
from typing import Any

from scheme.core.data import VOID, SchemeError, Symbol
from scheme.core.environment import unbound
from scheme.core.machine import Frame, Lambda, Machine, Node, Pending, frame_of, new_frame
from scheme.core.printer import show
from scheme.limits import FREE_ITEMS


class Constant(Node):
    def __init__(self, value: object) -> None:
        self.price, self.relies = 1, 0
        self.value = value

    def quick(self, frame: Frame) -> object:
        return self.value

    def evaluate(self, m: Machine, frame: Frame) -> object:
        m.pay(1)
        return self.value


class Variable(Node):
    name: Symbol

    def evaluate(self, m: Machine, frame: Frame) -> object:
        m.pay(self.price)
        value = self.quick(frame)
        if value is None:
            raise self.absence()
        return value

    def store(self, frame: Frame, value: object) -> None:
        raise NotImplementedError

    def absence(self) -> SchemeError:
        raise NotImplementedError


class Local(Variable):
    """A variable of the `lambda` that lies `hops` levels further out."""

    def __init__(self, name: Symbol, hops: int, slot: int) -> None:
        self.price, self.relies = 1 + max(0, hops - FREE_ITEMS), 0
        self.name = name
        self.hops = hops
        self.slot = slot

    def quick(self, frame: Frame) -> object:
        return self._home(frame).get(self.slot)

    def store(self, frame: Frame, value: object) -> None:
        self._home(frame).put(self.slot, value)

    def absence(self) -> SchemeError:
        return SchemeError(f"{show(self.name)}: used before its definition")

    def _home(self, frame: Frame) -> Frame:
        for _ in range(self.hops):
            frame = frame.parent
        return frame


class Global(Variable):
    def __init__(self, name: Symbol) -> None:
        self.price, self.relies = 1, 0
        self.name = name

    def quick(self, frame: Frame) -> object:
        return frame.globals.find(self.name)

    def store(self, frame: Frame, value: object) -> None:
        frame.globals.assign(self.name, value)

    def absence(self) -> SchemeError:
        return unbound(self.name)


class Assignment(Node):
    """`define`, or `set!`, for which the variable must have a value already."""

    def __init__(self, variable: Variable, expression: Node, defines: bool) -> None:
        Node.__init__(self)
        self.variable = variable
        self.expression = expression
        self.defines = defines

    def evaluate(self, m: Machine, frame: Frame) -> object:
        m.pay(self.variable.price)
        value = m.value_of(self.expression, frame)
        return m.suspend(self, frame, 0, None, None) if value is None else self._store(frame, value)

    def resume(self, m: Machine, pending: Pending, value: object) -> object:
        return self._store(pending.frame, value)

    def _store(self, frame: Frame, value: object) -> object:
        if not self.defines and self.variable.quick(frame) is None:
            raise self.variable.absence()
        self.variable.store(frame, value)
        return VOID


class If(Node):
    def __init__(self, test: Node, consequent: Node, alternative: Node | None) -> None:
        Node.__init__(self)
        self.test = test
        self.consequent = consequent
        self.alternative = alternative

    def evaluate(self, m: Machine, frame: Frame) -> object:
        m.pay(1)
        value = m.value_of(self.test, frame)
        return m.suspend(self, frame, 0, None, None) if value is None else self._branch(m, frame, value)

    def resume(self, m: Machine, pending: Pending, value: object) -> object:
        return self._branch(m, pending.frame, value)

    def _branch(self, m: Machine, frame: Frame, value: object) -> object:
        branch = self.alternative if value is False else self.consequent
        return VOID if branch is None else m.jump(branch, frame)


class Sequence(Node):
    """`begin`, or a body of several expressions, which pays nothing for itself."""

    def __init__(self, parts: list[Node], own_price: int) -> None:
        Node.__init__(self)
        self.leading = parts[:-1]
        self.last = parts[-1]
        self.own_price = own_price

    def evaluate(self, m: Machine, frame: Frame) -> object:
        m.pay(self.own_price)
        return self._go_on(m, frame, 0)

    def resume(self, m: Machine, pending: Pending, value: object) -> object:
        return self._go_on(m, pending.frame, pending.step + 1)

    def _go_on(self, m: Machine, frame: Frame, start: int) -> object:
        for step in range(start, len(self.leading)):
            if m.value_of(self.leading[step], frame) is None:
                return m.suspend(self, frame, step, None, None)
        return m.jump(self.last, frame)


class Call(Node):
    """Step 0 is the operator, and step n is operand n."""

    def __init__(self, operator: Node, operands: list[Node]) -> None:
        Node.__init__(self)
        self.operator = operator
        self.operands = operands

    def evaluate(self, m: Machine, frame: Frame) -> object:
        m.pay(1)
        procedure = m.value_of(self.operator, frame)
        if procedure is None:
            return m.suspend(self, frame, 0, None, None)
        return self._go_on(m, frame, procedure, new_frame(), 0)

    def resume(self, m: Machine, pending: Pending, value: object) -> object:
        if pending.step == 0:
            return self._go_on(m, pending.frame, value, new_frame(), 0)
        pending.arguments.put(pending.step - 1, value)
        return self._go_on(m, pending.frame, pending.held, pending.arguments, pending.step)

    def _go_on(self, m: Machine, frame: Frame, procedure: object, arguments: Frame, start: int) -> object:
        count = len(self.operands)
        for slot in range(start, count):
            value = m.value_of(self.operands[slot], frame)
            if value is None:
                return m.suspend(self, frame, slot + 1, procedure, arguments)
            arguments.put(slot, value)
        if type(procedure) is Lambda:
            m.pay(1)
            code = procedure
            return m.enter(code.body, arguments, frame)
        return m.call(procedure, arguments, count, frame)


class Let(Call):
    """A call of a `lambda` written in place, with an operand for each parameter. It needs no closure."""

    def evaluate(self, m: Machine, frame: Frame) -> object:
        m.pay(2)
        return self._go_on(m, frame, self.operator, new_frame(), 0)


class Invocation(Node):
    """A call that the library makes, of a procedure with values."""

    def __init__(self, procedure: object, values: list[Any]) -> None:
        Node.__init__(self)
        self.procedure = procedure
        self.values = values

    def evaluate(self, m: Machine, frame: Frame) -> object:
        return m.call(self.procedure, frame_of(self.values), len(self.values), frame)


Steps = Generator[Invocation, Any, object]


class Routine(Node):
    """One call of a primitive such as `map`: a generator that yields calls, and is sent their values.

    Each of those calls costs what it would if it were written out with variables.
    """

    def __init__(self, name: str, steps: Steps) -> None:
        Node.__init__(self)
        self.name = name
        self.steps = steps

    def evaluate(self, m: Machine, frame: Frame) -> object:
        return self._go_on(m, frame, None)

    def resume(self, m: Machine, pending: Pending, value: object) -> object:
        return self._go_on(m, pending.frame, value)

    def _go_on(self, m: Machine, frame: Frame, value: object) -> object:
        while True:
            m.doing = self.name
            try:
                invocation = self.steps.send(value)
            except StopIteration as end:
                return end.value
            m.pay(2 + len(invocation.values))
            value = m.value_of(invocation, frame)
            if value is None:
                return m.suspend(self, frame, 0, None, None)
