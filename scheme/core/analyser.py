"""Turns an expansion into nodes, with each local variable resolved to a frame and a slot.

The work is proportional to the size of the expansion, which the expander has checked and charged for.
"""

from typing import Any

from scheme.core.data import MANY, Pair, Signature, Symbol, unpack
from scheme.core.machine import Lambda, Node
from scheme.core.nodes import Assignment, Call, Constant, Global, If, Let, Local, Sequence, Variable
from scheme.core.printer import show
from scheme.core.shortcuts import hasten
from scheme.core.syntax import BEGIN, DEFINE, IF, LAMBDA, QUOTE


class Analyser:
    def __init__(self) -> None:
        self.places: dict[object, list[tuple[int, int]]] = {}  # By key: level and slot, the innermost last.
        self.scopes: list[tuple[Signature, dict[object, int]]] = []
        self.free: list[Symbol] = []  # Each mention of a global variable.

    def analyse(self, expansion: object) -> Node:
        """A form's parts are analysed first. Beneath them in `waiting` lie its keyword and their number."""
        waiting: list[Any] = [expansion]
        nodes: list[Any] = []
        while waiting:
            task = waiting.pop()
            if type(task) is tuple:
                start = len(nodes) - task[1]
                nodes[start:] = [self._assemble(task[0], nodes[start:])]
            elif type(task) is Pair:
                self._open(unpack(task), waiting, nodes)
            elif type(task) is Symbol:
                nodes.append(self._variable(task))
            else:
                nodes.append(task if isinstance(task, Node) else Constant(task))
        node: Node = nodes[0]
        return node

    def _open(self, parts: list[Any], waiting: list[Any], nodes: list[Any]) -> None:
        keyword = _keyword(parts[0])
        if keyword is QUOTE:
            nodes.append(Constant(parts[1]))
            return
        if keyword is LAMBDA:
            self._enter(parts[1], parts[2:])
        parts = parts[0 if keyword is None else 2 if keyword is LAMBDA else 1 :]
        waiting.append((keyword, len(parts)))
        waiting += parts[::-1]

    def _assemble(self, keyword: object, parts: list[Any]) -> Node:
        if keyword is None:
            return _call(parts[0], parts[1:])
        if keyword is IF:
            return If(parts[0], parts[1], parts[2] if len(parts) == 3 else None)
        if keyword is BEGIN:
            return Sequence(parts, 1)
        if keyword is LAMBDA:
            return Lambda(self._leave(), parts[0] if len(parts) == 1 else Sequence(parts, 0))
        if keyword is DEFINE and type(parts[1]) is Lambda and not parts[1].signature.name:
            parts[1] = _named(parts[1], parts[0].name)
        return Assignment(parts[0], parts[1], keyword is DEFINE)

    def _variable(self, name: Symbol) -> Variable:
        places = self.places.get(name.key)
        if not places:
            self.free.append(name)
            return Global(name)
        level, slot = places[-1]
        return Local(name, len(self.scopes) - level, slot)

    def _enter(self, parameters: Any, body: list[Any]) -> None:
        names = []
        while type(parameters) is Pair:
            pair = parameters
            names.append(pair.car)
            parameters = pair.cdr
        has_rest = type(parameters) is Symbol
        signature = Signature("", len(names), MANY if has_rest else len(names))
        names += [parameters] if has_rest else []
        names += [form.cdr.car for form in body if type(form) is Pair and _keyword(form.car) is DEFINE]
        slots: dict[object, int] = {}
        self.scopes.append((signature, slots))
        for name in names:
            if name.key not in slots:
                self.places.setdefault(name.key, []).append((len(self.scopes), len(slots)))
                slots[name.key] = len(slots)

    def _leave(self) -> Signature:
        signature, slots = self.scopes.pop()
        for key in slots:
            self.places[key].pop()
        return signature


def _keyword(head: object) -> object:
    if type(head) is not Symbol:
        return None
    name = head
    return name.keyword


def _named(code: Lambda, name: Symbol) -> Lambda:
    return Lambda(Signature(show(name), code.signature.least, code.signature.most), code.body)


def _call(operator: Node, operands: list[Node]) -> Node:
    if type(operator) is Lambda and operator.signature.least == operator.signature.most == len(operands):
        return Let(operator, operands)
    return hasten(Call(operator, operands))
