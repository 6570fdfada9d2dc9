"""The list procedures that call other procedures. Each call is yielded to the machine."""

from typing import Any

from scheme.core.data import MANY, VOID, Procedure, make_list
from scheme.core.machine import Machine
from scheme.core.nodes import Invocation, Routine, Steps
from scheme.library.lists import search
from scheme.library.registry import procedure, routine


def _rows(m: Machine, callee: object, lists: tuple[object, ...]) -> list[list[Any]]:
    """The arguments for each call, as far as the shortest list goes."""
    if not isinstance(callee, Procedure):
        raise m.wrong("a procedure", callee)
    if len(lists) == 1:
        return [[item] for item in m.items(lists[0])]
    return [list(row) for row in zip(*[m.items(listed) for listed in lists], strict=False)]


@routine("map", 2, MANY)
def _map(m: Machine, callee: object, *lists: object) -> Steps:
    values = []
    for row in _rows(m, callee, lists):
        values.append((yield Invocation(callee, row)))
    return make_list(values)


@routine("for-each", 2, MANY)
def _for_each(m: Machine, callee: object, *lists: object) -> Steps:
    for row in _rows(m, callee, lists):
        yield Invocation(callee, row)
    return VOID


@routine("andmap", 2, MANY)
def _andmap(m: Machine, callee: object, *lists: object) -> Steps:
    value: object = True
    for row in _rows(m, callee, lists):
        if (value := (yield Invocation(callee, row))) is False:
            break
    return value


@routine("ormap", 2, MANY)
def _ormap(m: Machine, callee: object, *lists: object) -> Steps:
    value: object = False
    for row in _rows(m, callee, lists):
        if (value := (yield Invocation(callee, row))) is not False:
            break
    return value


@routine("filter", 2)
def _filter(m: Machine, test: object, listed: object) -> Steps:
    kept = []
    for row in _rows(m, test, (listed,)):
        if (yield Invocation(test, row)) is not False:
            kept.append(row[0])
    return make_list(kept)


@routine("count", 2, MANY)
def _count(m: Machine, test: object, *lists: object) -> Steps:
    count = 0.0
    for row in _rows(m, test, lists):
        if (yield Invocation(test, row)) is not False:
            count += 1
    return count


@routine("build-list", 2)
def _build_list(m: Machine, count: object, callee: object) -> Steps:
    values = []
    for index in range(m.count(count)):
        values.append((yield Invocation(callee, [float(index)])))
    return make_list(values)


def _fold(callee: object, total: object, rows: list[list[Any]]) -> Steps:
    for row in rows:
        row.append(total)
        total = yield Invocation(callee, row)
    return total


@routine("foldl fold", 3, MANY)
def _fold_from_left(m: Machine, callee: object, start: object, *lists: object) -> Steps:
    return _fold(callee, start, _rows(m, callee, lists))


@routine("foldr fold-right", 3, MANY)
def _fold_from_right(m: Machine, callee: object, start: object, *lists: object) -> Steps:
    return _fold(callee, start, _rows(m, callee, lists)[::-1])


@routine("reduce", 3)
def _reduce(m: Machine, callee: object, default: object, listed: object) -> Steps:
    rows = _rows(m, callee, (listed,))
    return _fold(callee, rows[0][0] if rows else default, rows[1:])


@routine("fold-left", 3, MANY)
def _fold_total_first(m: Machine, callee: object, total: object, *lists: object) -> Steps:
    for row in _rows(m, callee, lists):
        total = yield Invocation(callee, [total, *row])
    return total


@routine("sort", 2)
def _sort(m: Machine, listed: object, less: object) -> Steps:
    """A stable merge sort, from the bottom up."""
    runs = _rows(m, less, (listed,))
    while len(runs) > 1:
        merged = []
        for index in range(0, len(runs) - 1, 2):
            merged.append((yield from _merge(less, runs[index][::-1], runs[index + 1][::-1])))
        runs = merged + runs[2 * len(merged) :]
    return make_list(runs[0] if runs else [])


def _merge(less: object, left: list[Any], right: list[Any]) -> Any:
    """Merges two runs, each given from last to first."""
    merged = []
    while left and right:
        right_is_less = yield Invocation(less, [right[-1], left[-1]])
        merged.append(left.pop() if right_is_less is False else right.pop())
    return merged + left[::-1] + right[::-1]


def _search_by(m: Machine, same: object, wanted: object, rest: Any, by_key: bool) -> Steps:
    for (item,) in _rows(m, same, (rest,)):
        if (yield Invocation(same, [wanted, m.pair(item).car if by_key else item])) is not False:
            return item if by_key else rest
        rest = rest.cdr
    return False


def _declare_search(name: str, by_key: bool) -> None:
    @procedure(name, 2, 3)
    def start(m: Machine, wanted: object, listed: object, same: object = None) -> object:
        if same is None:
            return search(m, wanted, listed, by_key, True)
        return m.jump(Routine(name, _search_by(m, same, wanted, listed, by_key)), m.frame)


_declare_search("member", False)
_declare_search("assoc", True)
