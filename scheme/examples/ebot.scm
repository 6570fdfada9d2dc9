; Exploits an opponent that cooperates with a defector. Otherwise it cooperates with one that
; cooperates with a cooperator, or else with a mirror.
(define (ask program opponent)
  (cadr (run 100000 `(,program ',program ',opponent) (global-environment))))

(define mirror
  '(lambda (me them)
     (cadr (run 100000 `(,them ',them ',me) (global-environment)))))

(lambda (me them)
  (cond ((eq? (ask them '(lambda (me them) 'D)) 'C) 'D)
        ((eq? (ask them '(lambda (me them) 'C)) 'C) 'C)
        ((eq? (ask them mirror) 'C) 'C)
        (else 'D)))
