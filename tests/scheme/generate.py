"""Random programs, most of which run without an error. Each is made from templates with typed holes."""

import re
from random import Random

from scheme.core.environment import NAMES

# <n> is a number, <b> a test, <l> a list of numbers, <f> a procedure of a number and <a> anything.
# <x> is a number variable. In <n+x y>, x and y are further such variables. T is the template's own type.
_ANY_TYPE = """
(if <b> <T> <T>)
(let ((x <n>)) <T+x>)
(let ((x <n>) (y <n>) (z <n>)) <a+x> <T+x y z>)
(let* ((x <n>) (y <n+x>) (x <n+y>)) <T+x y>)
(let ((p <n>) (q <n>) (r <n>) (s <n>) (t <n>) (u <n>) (v <n>) (w <n>)) <T+p q r s t u v w>)
(let () (define d <n->) (define (g y) <T+y d>) (g <n+d>))
(letrec ((up (lambda (x) (if (< 0 x) (down (- x 1)) <T+x>))) (down (lambda (x) (up x)))) (up 3))
(let again ((i 3) (y <n>)) (if (< 0 i) (again (- i 1) <n+y>) <T+y>))
(do ((i 0 (+ i 1)) (y <n> <n+y>)) ((= i 2) <T+y>) <a+y>)
(cond (<b> <T>) ((and <b> <n>) => (lambda (x) <T+x>)) (else <a> <T>))
(case <n> ((0 1) <T>) ((2 3 4) <T>) (else <T>))
(begin (set! <x> <n>) <T>)
(begin (when <b> <a>) (unless <b> <a>) <T>)
(or (and <b> <T>) <T>)
((lambda (x . more) <T+x>) <n> <a> <a>)
(apply (lambda (x y) <T+x y>) <n> (list <n>))
(let ((if <n>) (else <n>)) (cond (#t (set! if (+ if else)) <x>))) => n
(car (map (lambda (x) <T+x>) (cons <n> <l>)))
(let deep ((i 70)) (if (= i 0) <T> (car (list (deep (- i 1))))))
"""
_PORTABLE = {
    "n": """
(+ <n> <n>)
(- <n> <n>)
(+ <n> <n> <n>)
(modulo (* <n> 3) 7)
(remainder <n> 5)
(quotient <n> 2)
(abs <n>)
(max <n> <n>)
(length <l>)
(<f> <n>)
(cadr (cons <n> (cons <n> <l>)))
(string-length (number->string <n>))
""",
    "b": """
(< <n> <n>)
(= <n> <n>)
(>= <n> <n> <n>)
(not <b>)
(null? <l>)
(equal? <l> <l>)
(eqv? <n> <n>)
(pair? (member <n> <l>))
""",
    "l": """
(list <n> <n>)
(cons <n> <l>)
(append <l> <l>)
(reverse <l>)
(map <f> <l>)
`(1 ,<n> ,@<l> . ,<l>)
(map (lambda (f) (f 1)) (map (lambda (x) (lambda (y) <n+x y>)) <l>))
""",
    "f": """
(lambda (x) <n+x>)
(let ((c <n>)) (lambda (y) (set! c (+ c 1)) <n+c y>))
""",
}
_OURS = {
    "n": "(random 5)\n(foldl + <n> <l>)\n(eval '<n->)\n(cadr (run 100000 '<n-> (global-environment)))",
    "b": "(andmap (lambda (x) <b+x>) <l>)",
    "l": "(filter (lambda (x) <b+x>) <l>)\n(sort <l> <)\n(iota 3 <n>)",
    "a": """
(cadr (run 60 '<a-> (global-environment)))
(cadr (run 300 '<a-> (rebind '+ - (global-environment))))
(cadr (run 200 '(<p> <a->) (global-environment)))
(cadr (run 200 '(<p> <a-> <a->) (global-environment)))
(expand '<a>)
(display <a>)
(<p> <a> <a> <a>)
""",
}
_LEAVES = {
    "n": ["0", "1", "2", "-3", "7", "<x>", "<x>", "<x>", "<x>"],
    "b": ["#t", "#f", "(< <x> 2)"],
    "l": ["'()", "'(3 1 2)"],
    "f": ["abs", "(lambda (y) <x>)"],
    "a": ["'C", '"text"', "#\\a", "'((a 1) (b . 2))", "0.5", "1e300", "+nan.0", "car"],
}
_HOLE = re.compile(r"<([nblfaxp])(-|\+[a-z ]+)?>")


def _templates(kind, portable):
    common = [line for line in _ANY_TYPE.split("\n") if " => n" not in line or kind == "n"]
    text = "\n".join([*common, _PORTABLE.get(kind, ""), "" if portable else _OURS.get(kind, "")])
    return [line.removesuffix(" => n").replace("<T", f"<{kind}") for line in text.split("\n") if line]


def program(choose, depth=4, portable=False):
    """`choose` picks one item of a list. A `portable` program is in R7RS, and makes no mistake."""
    templates = {kind: _templates(kind, portable) for kind in "nblfa"}
    procedures = sorted(name.name for name in NAMES)

    def fill(kind, variables, depth):
        if kind in "xp":
            return choose(variables if kind == "x" else procedures)
        if kind == "a" and (portable or choose([True, False])):
            kind = choose(["n", "b", "l"])

        def hole(found):
            if found[2] == "-":  # A place that sees no local variable.
                return f"(let ((x 1)) {fill(found[1], ['x'], depth - 1)})"
            return fill(found[1], variables + (found[2] or "+")[1:].split(), depth - choose([1, 1, 2]))

        return _HOLE.sub(hole, choose(templates[kind] if depth > 0 else _LEAVES[kind]))

    return f"(let ((x 1)) {fill('a', ['x'], depth)})"


def programs(count, **options):
    return [program(Random(seed).choice, **options) for seed in range(count)]


ODD_VALUES = """0 1 -2.5 1e300 -inf.0 +nan.0 'a '(1 . 2) '((a 1)) "~a" #\\a list"""

# `(outcomes f)` lists what `run` returns for calls of f with up to two odd values, and some with three.
ODD_CALLS = f"""
(define odd (list {ODD_VALUES}))
(define (longer calls) (apply append (map (λ (x) (map (λ (call) (cons x call)) calls)) odd)))
(define calls (append '(()) (longer '(())) (longer (longer '(())))
                      (longer `((0 1) (1 ((1))) ((1) ,list) (a ())))))
(define (outcomes f) (map (λ (call) (run 99 (list apply f (list 'quote call)) '())) calls))
"""


# <e> is any of these, or else one of the acts.
_CONCURRENT = """
(set! t (thread (λ () <e> <e>)))
(set! t (thread (λ () (let loop () <e> (loop)))))
(begin <e> <e> <e>)
(run 1500 (list (λ () <e> <e>)) (global-environment))
(run 1e9 (list (λ () <e>)) (global-environment))
(simulate (λ (them) <e>) 1 2500)
(with-handlers ([void (λ (e) <e>)]) <e> <e>)
(call-in-nested-thread (λ () <e> <e>))
(parameterize ([current-custodian (begin (set! c (make-custodian)) c)]) <e> <e>)
(parameterize ([current-thread-group (make-thread-group)]) <e>)
(eval (list (λ () <e>)) (make-base-namespace))
(for ([i 3]) <e>)
(let/ec out (set! k out) <e> <e>)
""".strip().split("\n")
_ACTS = """(sleep)|(sleep 1e-3)|(for ([i 200]) i)|(sync/timeout 2e-3 t)|(kill-thread t)|(thread-send t 1 #f)
(car)|1
(thread-try-receive)|(sync/timeout 1e-3 (thread-receive-evt))|(custodian-shutdown-all c)
(set! t (current-thread))|(sync t)|(k 1)|(channel-put line 1)|(channel-try-get line)
(set! log (cons (current-inexact-milliseconds) log))"""


def concurrent_program(seed):
    """Its value is a list of the times that it saw, the latest first."""
    choose = Random(seed).choice

    def fill(depth):
        if depth <= 0:
            return choose(re.split("[|\n]", _ACTS))
        return re.sub("<e>", lambda hole: fill(depth - choose([1, 1, 2])), choose(_CONCURRENT))

    note = "(set! log (cons (current-inexact-milliseconds) log))"
    parts = "".join(f"(sync/timeout 5e-3 (thread (λ () {note} {fill(4)} {note})))" for _ in range(3))
    return f"(let ((t (thread void)) (c (make-custodian)) (k -) (line (make-channel)) (log '())) {parts} log)"
