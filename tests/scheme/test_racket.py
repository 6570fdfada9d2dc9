# ruff: noqa: E501  (A row of a table is one line.)
"""Version 2's layer. Racket is the oracle where it has an answer; the rest is about fuel."""

import gc
import re

import pytest

from scheme import ReadError, Session, describe_step, read_program
from scheme.core.data import Procedure
from scheme.core.environment import ADDED
from scheme.limits import FUEL_PER_SECOND
from scheme.racket.context import Thread
from tests.scheme.generate import ODD_CALLS
from tests.scheme.racket import ANSWERS, our_answer, random_match
from tests.scheme.running import cost, line, play, table, value

PRELUDE = """
(define env (global-environment))
(define (spin) (spin))
(define (within seconds f)
  (let* ((me (current-thread)) (t (thread (λ () (thread-send me (f))))))
    (sync/timeout seconds t)
    (kill-thread t)
    (thread-try-receive)))
"""

OURS = """
(within 0.01 (λ () (run 1e9 (list spin) env))) ==> #f
(within 0.01 (λ () (simulate '(λ (me them) (simulate them me)) '(λ (me them) (simulate them me))))) ==> #f
(within 0.01 (λ () (simulate '(λ (them) (car)) 1))) ==> (error "car: expects 1 argument, got 0")
(within 0.01 (λ () (eval '(eval x) `((eval ,eval) (x (eval x)))))) ==> #f
(within 0.01 (λ () (build-list 1e18 -))) ==> #f
(within 0.01 (for/fold ([f void]) ([i 60]) (compose f f))) ==> #f
(within 0.05 (λ () (run 5000 (list spin) env))) ==> (0 exhausted)
(let* ((count (λ () (run 5000 '(for ([i 200]) i) env))) (alone (count))) (thread spin) (<= 1 (- (car alone) (car (count))) 9)) ==> #t
(run 5000 `(begin (thread ,spin) (sleep 1e-4) (,spin)) env) ==> (0 exhausted)
(run 5000 `(begin (thread ,spin) (thread-receive)) env) ==> (0 exhausted)
(run 5000 '(thread-receive) env) ==> (0 exhausted)
(run 5000 '(sleep 1) env) ==> (0 exhausted)
(let ((x #f)) (sync (thread (λ () (set! x (run 99 '(sync) env))))) x) ==> (0 exhausted)
(thread-running? (cadr (run 99 `(thread ,spin) env))) ==> #f
(let ((inner (box #f))) (within 0.01 (λ () (run 1e9 `(begin (set-box! ,inner (thread ,spin)) (,spin)) env))) (thread-dead? (unbox inner))) ==> #t
(begin (run 999 '(thread-send (current-thread) 'D) env) (thread-try-receive)) ==> #f
(let ((t (thread spin))) (run 999 '(custodian-shutdown-all (current-custodian)) env) (thread-running? t)) ==> #t
(begin (namespace-set-variable-value! 'n 1) (run 99 '(namespace-set-variable-value! 'n 2) env) (eval 'n)) ==> 1
(begin (random-seed 1) (let ((x (random))) (random-seed 1) (run 99 '(random-seed 2) env) (= x (random)))) ==> #t
(with-handlers ([void list]) (run 99 '(raise 1) env)) ==> (0 (error "uncaught exception: 1"))
(run 999 `(with-handlers ([void list]) (,spin)) env) ==> (0 exhausted)
(kill-thread (current-thread)) ==> (error "kill-thread: cannot end the main thread of a move or a run")
(thread-receive) ==> exhausted
(cadr (run 99 '(sleep 1) (rebind 'sleep - (make-base-namespace)))) ==> -1
(map list-copy '(5 (1 2 . 3) ())) ==> (5 (1 2 . 3) ())
(regexp-match #px"(a)\\\\1" "aa") ==> (error "regexp-match: \\\\1 is not supported, in the pattern \\"(a)\\\\\\\\1\\"")
"""


@pytest.mark.parametrize(("text", "answer"), table(ANSWERS.read_text("utf-8")), ids=lambda text: text[:60])
def test_racket_gives_the_same(text, answer):
    assert our_answer(text) == answer


@pytest.mark.parametrize(("text", "wanted"), table(OURS))
def test_fuel_bounds_threads_and_a_run_keeps_to_itself(text, wanted):
    assert value(PRELUDE + text) == wanted


def test_searches_agree_with_pythons():
    for text in map(random_match, range(200)):
        pattern, subject = re.findall('"(.*?)"', text.replace("\\\\", "\\"))
        found = re.search(pattern, subject)
        assert our_answer(text).startswith("(({} . {})".format(*found.span()) if found else "#f"), text


@pytest.mark.parametrize("pattern", ["(a|a)*b", "(a+)+b", "(a?){20}a{20}b", "(.*)*(.*)*b"])
def test_a_search_takes_steps_in_proportion_to_the_text(pattern):
    short, long = (cost(f'(regexp-match #px"{pattern}" (make-string {n} #\\a))', 10**6) for n in (200, 400))
    assert short < long < 2.3 * short


def test_clocks_and_sleep_go_by_fuel():
    assert cost("(sleep 0.05)") - cost("(sleep 0)") == FUEL_PER_SECOND // 20
    clocks = "(current-seconds) (current-milliseconds) (current-process-milliseconds) (current-inexact-milliseconds)"
    assert value(f"(begin (sleep 2.5) (list {clocks}))", 10**7) == "(2 2500 2500 2500.019)"
    assert line("(sleep 10)", 10**7) == "(0 exhausted)"


def test_the_clock_counts_what_every_thread_and_run_has_used():
    text = f"(let () {PRELUDE} (thread spin) (within 0.02 (λ () (run 1e9 (list spin) env))) (current-inexact-milliseconds))"
    assert round(float(value(text)) * 1000) == cost(text) > 20_000


def test_a_session_keeps_its_threads_its_namespace_and_its_clock():
    assert (
        value("(define t (thread (λ () (sleep 0.15)))) (sleep 0.09) (sync t) (current-milliseconds)") == "150"
    )
    assert value("(namespace-set-variable-value! 'a 1) (define b 2) (list a (eval 'b))") == "(1 2)"


def test_an_evaluated_opponent_cannot_rewrite_its_simulator():
    vandal = "(λ (them) (namespace-set-variable-value! 'eq? (const #t)) (eval '(define eq? list)) 'D)"
    assert play("(λ (them) (if (eq? ((eval them) 1) 'C) 'C 'D))", vandal).a.move == "D"


MIMIC = """
((λ (f) (f f))
 (λ (f)
   (λ (them)
     (define (timed seconds thunk [default 'D])
       (let ([custodian (make-custodian)] [me (current-thread)])
         (parameterize ([current-custodian custodian] [current-thread-group (make-thread-group)])
           (sync/timeout seconds (thread-dead-evt (thread (λ () (thread-send me (thunk)))))))
         (custodian-shutdown-all custodian)
         (or (thread-try-receive) default)))
     (define depth (namespace-variable-value 'depth #t (λ () 0)))
     (namespace-set-variable-value! 'depth (+ depth 1))
     (cond [(not (regexp-match #rx"eval" (pretty-format them))) (timed 0.02 (λ () ((eval them) them)))]
           [(> depth 3) 'C]
           [else (timed 0.05 (λ () (with-handlers ([exn:fail? (const 'D)]) ((eval them) them))))]))))
"""


@pytest.mark.parametrize(
    ("opponent", "move"),
    [("(λ (x) 'C)", "C"), ("(λ (x) (sleep 9) 'C)", "D"), ("(λ (x) ((eval x) x))", "D"), ("(λ (x) (eval))", "D"), (MIMIC, "C")],
)  # fmt: skip
def test_an_entry_in_the_style_of_2013(opponent, move):
    assert play(MIMIC, opponent).a.move == move


def test_a_trace_follows_each_threads_own_runs():
    body = "(thread (λ () (car))) (thread (λ () (run 1e4 '(sleep 1) env))) (run 3000 '(sleep 1e-3) env)"
    steps = play(f"{PRELUDE}(λ (them) {body} 'C)", trace=True).a.trace
    assert [(step["indent"], describe_step(step)) for step in steps] == [
        (0, "runs (sleep 0.001) with 3,000 fuel: #<void>, using 982"),
        (0, "prints: a thread failed: car: expects 1 argument, got 0"),
        (0, "runs (sleep 1) with 10,000 fuel, in a thread that was stopped"),
    ]


def test_no_thread_outlives_its_move():
    def threads():
        gc.collect()
        return sum(type(each) is Thread for each in gc.get_objects())

    threads()
    before = threads()
    play(f"{PRELUDE}(λ (them) (thread spin) (thread void) (thread thread-receive) (sleep 0.01) 'C)")
    assert threads() == before


def test_every_added_procedure_takes_any_arguments_without_harm():
    session = Session(10**6)
    list(session.run(ODD_CALLS.replace("(define odd (list", '(define odd (list #"a" (make-hash)')))
    for name, procedure in ADDED.items():
        if isinstance(procedure, Procedure):
            (result,) = session.run(f"(length (outcomes {name.name}))")
            assert not result.startswith("(0 ")


@pytest.mark.parametrize(("text", "cause"), [('#"λ"', "up to"), ('"\\ud800"', "unknown escape")])
def test_a_bad_literal_is_refused(text, cause):
    with pytest.raises(ReadError, match=cause):
        read_program(text)


def test_literals_that_differ_make_programs_that_differ():
    texts = ['"a"', '#"a"', '#rx"a"', '#px"a"', '#rx#"a"', "#:a", "a", '#"\\0011"', '#"\\11"']
    assert len({read_program(text).digest for text in texts}) == len(texts)
