# ruff: noqa: E501  (A row of a table is one line.)
import itertools
import re

import pytest

from scheme import Session
from scheme.core.data import Procedure
from scheme.core.environment import NAMES
from tests.scheme.generate import ODD_CALLS
from tests.scheme.running import line, table, value

VALUES = r"""
(list (+) (+ 1 2 3) (*) (* 2 3 4) (- 5) (- 9 2 3) (/ 4) (/ 9 2 3)) ==> (0 6 1 24 -5 4 0.25 1.5)
(list (< 1 2 3) (< 1 3 2) (<= 1 1 2) (= 1 1 2) (> 3 2 1) (>= 1 2) (= +nan.0 +nan.0)) ==> (#t #f #t #f #t #f #f)
(list (quotient -7 2) (remainder -7 2) (modulo -7 2) (modulo 7 -2) (floor-quotient -7 2)) ==> (-3 -1 1 -1 -4)
(list (truncate-quotient 7 -2) (truncate-remainder 7 -2) (floor-remainder 7 -2)) ==> (-3 1 -1)
(list (min 3 1 2) (max 3 1) (abs -2) (gcd 12 -18) (gcd) (lcm 4 6) (add1 1) (sub1 1)) ==> (1 3 2 6 0 12 2 0)
(list (floor -1.5) (ceiling -1.5) (round 2.5) (round 3.5) (truncate -1.7)) ==> (-2 -1 2 4 -1)
(list (square 3) (sqrt 16) (expt 2 10) (expt 10 400) (exp 0) (log 1) (log 8 2)) ==> (9 4 1024 +inf.0 1 0 3)
(list (sin 0) (cos 0) (atan 1 1) (+ 0.1 0.2)) ==> (0 1 0.7853981633974483 0.30000000000000004)
(list (exact 2.0) (inexact 2) (exact->inexact 1/2) (inexact->exact 3)) ==> (2 2 0.5 3)
(list (zero? 0) (positive? 0) (negative? -1) (even? -2) (odd? -3)) ==> (#t #f #t #t #t)
(list (number? 'a) (real? 1) (rational? +inf.0) (integer? 2.0) (exact-integer? 2.5)) ==> (#f #t #f #t #f)
(list (boolean? 0) (symbol? 'a) (string? "") (char? #\a) (procedure? car) (pair? '())) ==> (#f #t #t #t #t #f)
(list (null? '()) (empty? 1) (list? '(1 . 2)) (list? '(1)) (not 0) (not #f)) ==> (#t #f #f #t #f #t)
(list (eq? 'a 'a) (eqv? 2 2.0) (eq? (list 1) (list 1)) (eqv? #t 1) (eqv? #\a #\a)) ==> (#t #t #f #f #t)
(list (equal? '(1 ("a")) '(1 ("a"))) (equal? '(0) '(#f)) (equal? "a" 'a)) ==> (#t #f #f)
(list true false null empty (void 1)) ==> (#t #f () () #<void>)
(map (λ (f) (f '(1 2 3 4))) (list first second third fourth rest last)) ==> (1 2 3 4 (2 3 4) 4)
(list (append) (append '(1) '() '(2) 3) (reverse '(1 2)) (length '(1 2)) (list-copy '(1))) ==> (() (1 2 . 3) (2 1) 2 (1))
(list (list-ref '(a b) 1) (list-tail '(a b) 2) (take '(a b) 1) (drop '(a b) 1)) ==> (b () (a) (b))
(list (make-list 2 'a) (iota 3 1) (range 3) (range 5 0 -2) (build-list 2 -)) ==> ((a a) (1 2 3) (0 1 2) (5 3 1) (0 -1))
(list (flatten '((a) (b (c)) . d)) (remove '(1) '(0 (1) (1)))) ==> ((a b c d) (0 (1)))
(list (memq 'b '(a b c)) (memv '(1) '((1))) (member '(1) '((1))) (member 2 '(1 3) <)) ==> ((b c) #f ((1)) (3))
(list (assq 'b '((b 1))) (assv 2 '((1 1))) (assoc "a" '(("a" . 1))) (assoc 2 '((3 a)) <)) ==> ((b 1) #f ("a" . 1) (3 a))
(list (map + '(1 2) '(10 20 30)) (map car '()) (filter odd? '(1 2 3)) (count < '(1 5) '(2 2))) ==> ((11 22) () (1 3) 1)
(let ((seen '())) (for-each (λ (x) (set! seen (cons x seen))) '(1 2)) seen) ==> (2 1)
(list (andmap + '(1 2)) (andmap car '()) (ormap + '(1 2)) (ormap not '(1))) ==> (2 #t 1 #f)
(map (λ (f) (f cons 0 '(1 2))) (list foldl fold foldr fold-right)) ==> ((2 1 . 0) (2 1 . 0) (1 2 . 0) (1 2 . 0))
(list (fold-left cons 0 '(1 2)) (reduce - 0 '(1 2 3)) (reduce + 0 '())) ==> (((0 . 1) . 2) 2 0)
(sort '((2 a) (1 b) (2 c) (0 d) (1 e)) (λ (x y) (< (car x) (car y)))) ==> ((0 d) (1 b) (1 e) (2 a) (2 c))
(list (apply + 1 2 '(3 4)) (apply apply list '((1))) (procedure-arity-includes? car 2)) ==> (10 (1) #f)
(list (symbol->string 'a) (string->symbol "a b") (symbol=? 'a 'a 'b) (eq? (gensym) (gensym))) ==> ("a" |a b| #f #f)
(list (string-length "λx") (string-ref "ab" 1) (substring "abcd" 1 3) (string-copy "ab" 1)) ==> (2 #\b "bc" "b")
(list (string #\a) (make-string 2 #\a) (string-append "a" "" "b") (string-contains? "abc" "bc")) ==> ("a" "aa" "ab" #t)
(list (string->list "ab") (list->string '(#\a)) (string-upcase "aé") (string-downcase "A")) ==> ((#\a #\b) "a" "AÉ" "a")
(map (λ (f) (f "a" "b")) (list string=? string<? string>? string<=? string>=?)) ==> (#f #t #f #t #f)
(map (λ (f) (f #\b #\a)) (list char=? char<? char>? char<=? char>=?)) ==> (#f #f #t #f #t)
(list (char->integer #\a) (integer->char 955) (char-upcase #\a) (char-downcase #\A)) ==> (97 #\λ #\A #\a)
(list (char-alphabetic? #\a) (char-numeric? #\a) (char-whitespace? #\tab)) ==> (#t #f #t)
(list (char-upper-case? #\a) (char-lower-case? #\a)) ==> (#f #t)
(list (number->string 2.5) (number->string -255 16) (string->number "1e2") (string->number "ff" 16)) ==> ("2.5" "-ff" 100 255)
(format "~a ~s~n~~" "a" "b") ==> "a \"b\"\n~"
(list car (λ () 1) (eq? (interaction-environment) (global-environment))) ==> (#<procedure:car> #<procedure> #t)
"""

ERRORS = r"""
(+ 1 'a) ==> +: expects a number, got a
(< 1 #t) ==> <: expects a number, got #t
(cadr '(1)) ==> cadr: expects a list with a cadr, got (1)
(/ 1 0) ==> /: division by zero, with the divisor 0
(modulo 1.5 2) ==> modulo: expects a whole number, got 1.5
(sqrt -1) ==> sqrt: has no real value for -1
(length '(1 . 2)) ==> length: expects a list, got (1 . 2)
(list-ref '(1) 1) ==> list-ref: expects a list of at least 2 elements, got (1)
(string-ref "a" 1) ==> string-ref: expects an index below 1, got 1
(map 1 '(1)) ==> map: expects a procedure, got 1
(map car '(1)) ==> car: expects a pair, got 1
(random 0) ==> random: expects a finite limit above 0, got 0
(error "no good:" 'a 1) ==> no good: a 1
(error 'mine "no good") ==> mine: no good
(+ (iota 99)) ==> +: expects a number, got (0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 ...[cut at 60 characters]
"""


@pytest.mark.parametrize(("text", "wanted"), table(VALUES))
def test_value(text, wanted):
    assert value(text) == wanted


@pytest.mark.parametrize(("text", "message"), table(ERRORS))
def test_an_error_names_the_procedure_and_the_value(text, message):
    assert line(text) == f'(0 (error "{message}"))'


def test_selectors_follow_their_names():
    def tree(path, depth):
        return (
            f"({tree('a' + path, depth)} . {tree('d' + path, depth)})" if len(path) < depth else f"c{path}r"
        )

    for depth in range(1, 5):
        for name in map("c{}r".format, map("".join, itertools.product("ad", repeat=depth))):
            assert value(f"({name} '{tree('', depth)})") == name


def test_random_keeps_to_its_range():
    def drawn(call):
        return set(value(f"(build-list 200 (λ (i) {call}))")[1:-1].split())

    assert drawn("(random 3)") == {"0", "1", "2"}
    assert drawn("(random -1 1)") == {"-1", "0"}
    assert drawn("(floor (* 2 (random)))") == {"0", "1"}


def test_output_goes_to_the_watcher():
    printed = []
    text = '(begin (display "a") (write "a") (newline) (displayln #\\b) (printf "~a~n" \'("c")))'
    list(Session(on_output=printed.append).run(text))
    assert printed == ['a"a"\nb\n(c)\n']


def test_every_procedure_takes_any_arguments_without_harm():
    """A call gives a value, runs out of fuel, or fails with a message that names a procedure."""
    session = Session(10**6)
    list(session.run(ODD_CALLS))
    for name in NAMES:
        if isinstance(name.standard, Procedure) and name.name not in ("error", "eval", "expand", "apply"):
            (result,) = session.run(f"(map cadr (outcomes {name.name}))")
            assert not result.startswith("(0 ")
            assert set(re.findall(r'\(error "(\S+): ', result)) <= {name.name, "a"}
