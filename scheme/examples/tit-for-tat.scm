; Plays what its opponent plays against a cooperator.
(define (ask program opponent)
  (cadr (run 100000 `(,program ',program ',opponent) (global-environment))))

(lambda (me them)
  (if (eq? (ask them '(lambda (me them) 'C)) 'C) 'C 'D))
