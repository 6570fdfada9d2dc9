; Answers each defection with two.
(lambda (me them past)
  (cond ((null? past) 'C)
        ((eq? (cadr (car past)) 'D) 'D)
        ((null? (cdr past)) 'C)
        (else (cadr (cadr past)))))
