; Tit for tat that sneaks in a defection one time in ten.
(lambda (me them past)
  (cond ((null? past) 'C)
        ((eq? (cadr (car past)) 'D) 'D)
        ((< (random) 0.9) 'C)
        (else 'D)))
