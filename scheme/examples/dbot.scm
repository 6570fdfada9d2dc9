; Plays the opposite of what its opponent plays against a defector.
(define (ask program opponent)
  (cadr (run 100000 `(,program ',program ',opponent) (global-environment))))

(lambda (me them)
  (if (eq? (ask them '(lambda (me them) 'D)) 'C) 'D 'C))
