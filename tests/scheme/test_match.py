import pytest

from scheme import describe_step, read_program
from scheme.limits import MAX_OUTPUT_CHARS
from scheme.tournament.match import Past, play_match
from service.examples import example_programs
from tests.scheme.running import play, value

SIMULATE = "(cadr (run 1000 `(,them ',them ',me) (global-environment)))"
COIN = "(lambda (me them) (if (< (random) 0.5) 'C 'D))"


@pytest.mark.parametrize(
    ("program", "failure", "error"),
    [
        ("(lambda (me them) (car 5))", "error", "car: expects a pair, got 5"),
        ("(lambda (me them) (let loop () (loop)))", "exhausted", "ran out of fuel"),
        ("(lambda (me them) 'c)", "bad move", "returned c, not C or D"),
        ('(lambda (me them) "C")', "bad move", 'returned "C", not C or D'),
        ("(lambda () 'C)", "error", "lambda: expects 0 arguments, got 1"),
        ("'C", "error", "the program is C, not a procedure such as (lambda (me them) 'C)"),
        ("(lambda (me them) (quote))", "error", "quote: expects (quote datum), got (quote)"),
    ],
)
def test_a_failure_is_a_result(program, failure, error):
    mine, theirs = play(program)
    assert (mine.move, mine.failure, mine.error) == (None, failure, error)
    assert theirs.move == "C"


@pytest.mark.parametrize(
    "program",
    [
        "(lambda (them) (if (equal? them '(lambda (me them) 'C)) 'C 'D))",
        "(lambda both (if (= (length both) 2) 'C 'D))",
        "(lambda (me . more) (if (= (length more) 1) 'C 'D))",
        "(let ((move 'C)) (λ (them) move))",
    ],
)
def test_a_program_gets_the_sources_that_it_accepts(program):
    assert play(program).a.move == "C"


def test_a_program_of_three_arguments_gets_the_past_from_version_2():
    program = "(lambda (me them past) (display past) 'C)"
    pasts = Past([("C", "D"), ("C", "C")]), Past([("D", "C"), ("C", "C")])
    pasts[0].add("D", "D")
    assert play(program, language=2, pasts=pasts, trace=True).a.trace[0]["text"] == "((D D) (C D) (C C))"
    assert [past.was_given for past in pasts] == [True, False]
    assert play(program, language=2, trace=True).a.trace[0]["text"] == "()"
    assert play(program, language=1, pasts=pasts).a.error == "lambda: expects 3 arguments, got 1"


@pytest.mark.parametrize(
    ("call", "wanted"),
    [
        ("(simulate '(λ (them) them) 'a)", "a"),
        ("(simulate '(λ (me them) (list (car me) them)) 'a)", "(λ a)"),
        ("(simulate '(λ (me them past) past) 'a)", "()"),
        ("(simulate '(λ (me them [past 0]) past) 'a 99 '((C D)))", "((C D))"),
        ("(simulate '(λ (a b) (eq? a b)) '(λ (a b) (eq? a b)))", "#t"),
        ("(simulate '(λ (them) (let loop () (loop))) 'a 99)", "exhausted"),
        ("(list (simulate '(λ (them) (car 5)) 'a) 'after)", '((error "car: expects a pair, got 5") after)'),
        ("(car (simulate '(if) 'a))", "error"),
        ("(car (simulate 5 'a))", "error"),
        ("(eval '(simulate 1 2) (rebind 'run (λ all '(0 told)) (global-environment)))", "told"),
    ],
)
def test_simulate(call, wanted):
    assert value(call) == wanted


def test_equal_sources_are_one_object():
    program = "(lambda (me them) (if (eq? me them) 'C 'D))"
    assert play(program, "; Another layout.\n" + program.replace(" (if", "\n[if")[:-2] + "])").a.move == "C"
    assert play(program).a.move == "D"


def test_the_opponent_sees_an_entry_with_definitions_as_one_expression():
    entry = "(define move 'D) (define (main them) move) main"
    seen = "'(let () (define move 'D) (define (main them) move) main)"
    assert play(f"(lambda (me them) (if (equal? them {seen}) ((eval them) me) 'C))", entry).a.move == "D"


def test_the_last_unit_of_fuel_counts():
    assert play("(lambda (me them) 'C)", fuel=3).a[:2] == ("C", 3)
    assert play("(lambda (me them) 'C)", fuel=2).a.failure == "exhausted"


def coins(a, b, **options):
    return [[play_match(a, b, repetition=n, **options)[side].move for n in range(40)] for side in (0, 1)]


def test_a_stream_is_fixed_by_the_seed_the_sources_and_the_repetition():
    one, other = read_program(COIN), read_program(COIN.replace("them", "they"))
    mine, theirs = coins(one, other)
    assert set(mine) == {"C", "D"}
    assert mine != theirs
    assert coins(other, one) == [theirs, mine] == coins(other, one, a_first=False)
    assert coins(read_program(f"  {COIN} ; again", "again.scm"), other) == [mine, theirs]
    assert coins(one, other, seed=1)[0] != mine
    assert coins(one, other, round_number=0)[0] == mine != coins(one, other, round_number=1)[0]


def test_the_order_of_names_tells_equal_sources_apart():
    coin = read_program(COIN)
    first, second = coins(coin, coin)
    assert first != second
    assert coins(coin, coin, a_first=False) == [second, first]


def test_a_simulation_does_not_foresee_the_real_coin():
    seen, real = coins(read_program(f"(lambda (me them) {SIMULATE})"), read_program(COIN))
    assert 10 < sum(map(str.__eq__, seen, real)) < 30


def test_a_draw_is_reported_even_from_a_simulation_that_failed():
    assert not play("(lambda (me them) 'C)", COIN).a.drew_random
    assert play(f"(lambda (me them) {SIMULATE} 'C)", "(lambda (me them) (car (random)))").a.drew_random


@pytest.mark.parametrize("simulate", [SIMULATE, "((eval them) them me)"])
def test_a_simulated_program_cannot_alter_its_simulator(simulate):
    vandal = "(lambda (me them) (set! car cdr) (set! me 0) (set! eq? (lambda both #f)) 'D)"
    intact = "(and (eq? (car me) 'lambda) (eq? (eval '(car '(1))) 1))"
    assert play(f"(lambda (me them) (if (and (eq? {simulate} 'D) {intact}) 'C 'D))", vandal).a.move == "C"


def test_nothing_carries_over_to_the_next_move():
    counter = read_program("""
        (define moves 0)
        (lambda (me them)
          (let ((fresh (and (= moves 0) (procedure? cadr))))
            (set! moves 1) (set! cadr 1) (if fresh 'C 'D)))""")
    assert [side.move for _ in range(2) for side in play_match(counter, counter)] == ["C"] * 4


def test_a_source_that_is_analysed_already_costs_what_a_copy_costs():
    """Both ways are written out in the one program, and only the last symbol chooses between them."""
    large = f"(lambda (me them) (if #t 'C (list {'(let ((x 1)) x) ' * 200})))"
    program = """(define (copy x) (if (pair? x) (cons (copy (car x)) (copy (cdr x))) x))
        (lambda (me them) (let ((copied (copy them))) (run 9000 (list {} 1 2) (global-environment)) 'C))"""
    known, copied = (play(program.format(name), large).a.fuel_used for name in ("them", "copied"))
    assert known == copied


def test_tracing_changes_nothing():
    field = example_programs().values()
    for a in field:
        for b in field:
            traced = [side._replace(trace=None) for side in play_match(a, b, fuel=2000, trace=True)]
            assert traced == list(play_match(a, b, fuel=2000))


def test_a_trace_shows_who_simulated_whom_and_what_was_printed():
    simulator = f'(lambda (me them) (printf "I am ~a~n" 1) (eval them) {SIMULATE})'
    steps = play(simulator, "(lambda (me them) (display '(a \"b\")) 'D)", trace=True).a.trace
    assert [(step["indent"], describe_step(step, "ann", "bob")) for step in steps] == [
        (0, "prints: I am 1"),
        (0, "evaluates bob"),
        (0, "runs bob against ann with 1,000 fuel: D, using 10"),
        (1, "prints: (a b)"),
    ]


def test_a_trace_thousands_deep_stays_short():
    mirror = example_programs()["mirror"]
    steps = play_match(mirror, mirror, trace=True).a.trace
    assert len(steps) == 9
    assert describe_step(steps[-1]) == "... 5,255 more simulations, to depth 5,263"


def test_output_is_capped_and_says_so():
    steps = play('(lambda (me them) (let loop () (display "many words\\n") (loop)))', trace=True).a.trace
    printed = "".join(step["text"] for step in steps)
    assert printed[MAX_OUTPUT_CHARS:] == "...[cut at 4000 characters]"


def test_a_program_cannot_print_commands_to_the_terminal():
    (step,) = play('(lambda (me them) (display "\\x1b;[2J") \'C)', trace=True).a.trace
    assert describe_step(step) == "prints: \\x1b[2J"
