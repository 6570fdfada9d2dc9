; Tit for tat that forgives one defection in three.
(lambda (me them past)
  (cond ((null? past) 'C)
        ((eq? (cadr (car past)) 'C) 'C)
        ((< (random) (/ 1 3)) 'C)
        (else 'D)))
