# ruff: noqa: E501  (A row of a table is one line.)
import tracemalloc

import pytest

from tests.scheme.running import cost, line, table, value

FORMS = """
(list (if 0 1 2) (if '() 1 2) (if "" 1 2) (if #f 1 2) (if #f 1)) ==> (1 1 1 2 #<void>)
((lambda (a . b) (list a b)) 1 2 3) ==> (1 (2 3))
((lambda all (define n (length all)) n) 1 2 3 4 5 6 7 8 9) ==> 9
((λ (x) (define (f) (g)) (define (g) x) (f)) 5) ==> 5
(define ((adder a) b) (+ a b)) ((adder 1) 2) ==> 3
(let () (begin (define a 1) (define b 2)) (+ a b)) ==> 3
(let ((x 1)) (set! x (+ x 1)) x) ==> 2
(let ((x 1)) (let ((x 2) (y x)) (list x y))) ==> (2 1)
(let* ((x 1) (x (+ x 1)) (y x)) (list x y)) ==> (2 2)
(let loop ((i 0) (all '())) (if (= i 3) all (loop (+ i 1) (cons i all)))) ==> (2 1 0)
(let ((f 1)) (let f ((x f)) x)) ==> 1
(letrec ((e? (λ (n) (or (= n 0) (o? (- n 1))))) (o? (λ (n) (and (> n 0) (e? (- n 1)))))) (e? 10)) ==> #t
(letrec* ((a 1) (b (+ a 1))) (define a 5) (list a b)) ==> (5 2)
(list (cond (#f 1) ((assv 2 '((2 b))) => cadr)) (cond (7)) (cond (#f 1) (else 2 3))) ==> (b 7 3)
(list (case 3 ((1 2) 'low) ((3) 'high)) (case 'x ((a) 1) (else => list))) ==> (high (x))
(list (and) (and 1 2) (and #f (car)) (or) (or #f 2) (or 1 (car))) ==> (#t 2 #f #f 2 1)
(list (when 1 2 3) (when #f 1) (unless #f 4) (unless 1 2)) ==> (3 #<void> 4 #<void>)
(do ((i 0 (+ i 1)) (sum 0)) ((= i 4) sum) (set! sum (+ sum i))) ==> 6
(map (λ (f) (f)) (do ((i 0 (+ i 1)) (fs '() (cons (λ () i) fs))) ((= i 3) fs))) ==> (2 1 0)
(define (f x) (let ((y x)) (λ () y))) (let* ((a (f 1)) (b (f 2))) (list (a) (b))) ==> (1 2)
`(1 ,(+ 1 1) ,@(list 3 4) . ,(+ 2 3)) ==> (1 2 3 4 . 5)
(equal? `(a `(b ,(c ,(+ 1 2) ,@'(4)))) '(a `(b ,(c 3 4)))) ==> #t
(let ((order '())) (define (note x) (set! order (cons x order)) list) ((note 0) (note 1) (note 2)) order) ==> (2 1 0)
(eval (list car ''(1))) ==> 1
"""

HYGIENE = """
(let ((value 5)) (or #f value)) ==> 5
(let ((loop 5)) (do ((i 0 (+ i 1))) ((= i 1) loop))) ==> 5
(let ((if list)) (list (if 1 2 3) (and 1 2) (cond (#f 1) (else 2)))) ==> ((1 2 3) 2 2)
(let ((lambda 1) (begin 2) (define 3)) (let loop () (when #t lambda (+ begin define)))) ==> 5
(let ((else #f)) (cond (else 1) (#t 2))) ==> 2
(let ((=> #f)) (cond (#t => 'ok))) ==> ok
(let ((list 1) (append 2) (cons 3)) `(,list ,@'(4) ,append . ,cons)) ==> (1 4 2 . 3)
(let ((memv 1) (eqv? 2) (quote 3)) (case 1 ((1) quote))) ==> 3
(define (list . all) 'mine) `(,1) ==> (1)
(let () (define (let x) (+ x 1)) (let 1)) ==> 2
(eval (expand '(let ((if list)) (if (and 1 2))))) ==> (2)
"""

EVALUATING = """
(expand '(let ((x 1)) (let () x))) ==> ((lambda (x) ((lambda () x))) 1)
(cadr (run 9 'x '((x 1) (x 2)))) ==> 1
(rebind 'a 3 '((b 1) (a 2))) ==> ((a 3) (b 1))
(cadr (run 9 '(global-environment) '((global-environment 1)))) ==> ((global-environment 1))
(cadr (run 9 '(car '(1)) '())) ==> (error "car: unbound name")
(cadr (run 99 '(+ 5 2) (rebind '+ - (global-environment)))) ==> 3
(cadr (run 99 '(length '(1)) (rebind 'length car (global-environment)))) ==> 1
(cadr (run 99 '(eval '(+ 5 2)) (rebind '+ - (global-environment)))) ==> 3
(cadr (run 99 '(eval '(+ 5 2) (make-base-namespace)) (rebind '+ - (global-environment)))) ==> 3
(define x 1) (let ((x 2)) (eval 'x)) ==> 1
(define (f) (+ 5 2)) (set! + -) (f) ==> 3
(+ (begin (set! + -) 5) (+ 2 1)) ==> 6
(define x 1) (eval '(set! x 2)) (run 9 '(set! x 3) (global-environment)) x ==> 1
(let ((env (global-environment))) (run 9 '(set! car 1) env) (cadr (run 9 '(car '(2)) env))) ==> 2
(run 2.9 1 '()) ==> (1 1)
(run 0 1 '()) ==> (0 exhausted)
(< (length (global-environment)) 200) ==> #t
"""

ERRORS = """
nothing ==> nothing: unbound name
(set! nothing 1) ==> nothing: unbound name
(1 2) ==> cannot call 1: it is not a procedure
(letrec ((a b) (b 1)) a) ==> b: used before its definition
(define (f a . b) a) (f) ==> f: expects at least 1 argument, got 0
(if 1 (define x 1)) ==> define: allowed only in a body or at the top, got (define x 1)
(list if) ==> if: is a keyword, not a variable
(list 1 . 2) ==> a call cannot have a dot: (list 1 . 2)
(cond (else 1) (2)) ==> cond: expects (cond (test body ...) ... (else body ...)), got (else 1)
(run 1 1 '(x)) ==> run: expects an environment, whose items are (name value) lists, got x
(run +nan.0 1 '()) ==> run: expects fuel from 0 up, got +nan.0
(load 1) ==> load: files, processes and dates do not exist here
"""


@pytest.mark.parametrize(("text", "wanted"), table(FORMS + HYGIENE + EVALUATING))
def test_value(text, wanted):
    assert value(text) == wanted


@pytest.mark.parametrize(("text", "message"), table(ERRORS))
def test_error(text, message):
    assert line(text) == f'(0 (error "{message}"))'


@pytest.mark.parametrize(
    "text", [text for text, _ in table(FORMS + HYGIENE) if not text.startswith("(define")]
)
def test_a_derived_form_costs_what_its_expansion_costs(text):
    assert (
        value(
            f"(equal? (car (run 9999 '{text} env)) (car (run 9999 (expand '{text}) env)))".replace(
                " env)", " (global-environment))"
            )
        )
        == "#t"
    )


@pytest.mark.parametrize("inner", ["(run 1e9 '{} (global-environment))", "(eval '{})"])
def test_an_inner_run_never_hides_that_the_outer_fuel_ran_out(inner):
    endless = inner.format("(let loop () (loop))")
    assert line(endless, 1000) == "(0 exhausted)"
    assert value(f"(run 100 '{endless} (global-environment))") == "(0 exhausted)"


def test_a_failure_uses_up_the_grant():
    assert cost("(run 500 '(car) '())") == cost("(run 500 1 '())") + 499


def test_recursion_is_limited_only_by_fuel():
    assert value("(let deep ((n 50000)) (if (= n 0) 0 (+ 1 (deep (- n 1)))))", 10**6) == "50000"
    assert value("(let deep ((n 5000)) (if (= n 0) 0 (car (map deep (list (- n 1))))))", 10**6) == "0"


@pytest.mark.parametrize(
    "call",
    ["(cond (#f) (else (f)))", "(and 1 (or #f (when 1 (let* ((x 1)) (f)))))", "(apply f '())", "(eval '(f))"],
)
def test_tail_calls_take_no_space(call):
    tracemalloc.start()
    try:
        assert line(f"(define (f) {call}) (f)", 50_000) == "(0 exhausted)"
        assert tracemalloc.get_traced_memory()[1] < 150_000
    finally:
        tracemalloc.stop()
