"""Nothing outgrows its fuel. `benchmarks/fuel.py` measures the time and memory of the same programs."""

import pytest

from scheme import COMPILED
from scheme.limits import FREE_ITEMS, FREE_POOL, MAX_PRINTED_CHARS
from tests.scheme.costly import BODIES, PRELUDE
from tests.scheme.running import cost, line, play, value

DEPTH = 200_000 if COMPILED else 5_000
ENDINGS = {
    "returning a shared tree": "bad move",
    "deep code": "error",
    "a long let*": "bad move",
}


@pytest.mark.parametrize("name", BODIES)
def test_a_costly_program_ends(name):
    side = play(f"{PRELUDE}(lambda (me them) {BODIES[name]})", trace=True).a
    assert side.failure == ENDINGS.get(name, "exhausted")
    assert len(side.error) < 300
    assert len(str(side.trace)) < 100_000


def test_a_result_is_cut_and_says_so():
    assert line(f"{PRELUDE}(bush)")[MAX_PRINTED_CHARS:] == "...[cut at 50000 characters]"


def test_the_first_items_of_a_call_are_free():
    assert cost(f"(iota {FREE_ITEMS})") == cost("(iota 0)") == 4
    assert cost(f"(iota {FREE_ITEMS + 10})") == 14


def test_free_items_come_from_one_pool_for_all_the_runs_of_a_move():
    def calls(size):
        return cost(f"(do ((i 0 (+ i 1))) ((= i 2100)) (run 999 (list iota {size}) '()))", 10**6)

    assert calls(248) - calls(0) == 2100 * 250 - FREE_POOL  # Reading each call takes two items.


def test_a_name_that_is_bound_far_out_costs_more():
    def lookup(levels):
        nest = "(let ((x 1)) " + "(let () " * levels + "{}" + ")" * (levels + 1)
        return cost(nest.format("x")) - cost(nest.format("1"))

    assert (lookup(FREE_ITEMS), lookup(FREE_ITEMS + 5)) == (0, 5)


@pytest.mark.parametrize(
    "layer",
    ["(list x)", "(cons 1 x)", "(λ () x)", "(eval `(λ () ,x))", "(eval 'x (list (list 'x (λ () x))))"],
)
def test_deep_data_is_freed_without_the_hosts_stack(layer):
    assert value(f"(do ((i 0 (+ i 1)) (x 1 {layer})) ((= i {DEPTH}) 'built))", 10**8) == "built"


@pytest.mark.parametrize(
    "layer", ["(not ,x)", "(if ,x 1)", "(begin ,x)", "(begin ,x 1)", "(set! n ,x)", "(λ () ,x)", "(void ,x)"]
)
def test_deep_code_is_analysed_and_freed_without_the_hosts_stack(layer):
    code = f"(times {DEPTH} (λ (x) `{layer}) 1)"
    assert value(f"{PRELUDE}(define n 0) (begin (eval (unrun {code})) 'done)", 10**8) == "done"
