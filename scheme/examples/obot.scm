; Cooperates only with an opponent that cooperates with both a cooperator and a defector.
(define (ask program opponent)
  (cadr (run 100000 `(,program ',program ',opponent) (global-environment))))

(lambda (me them)
  (if (and (eq? (ask them '(lambda (me them) 'C)) 'C)
           (eq? (ask them '(lambda (me them) 'D)) 'C))
      'C
      'D))
