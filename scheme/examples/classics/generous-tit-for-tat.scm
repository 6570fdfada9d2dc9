; Tit for tat that forgives one defection in three.
(lambda (me them past)
  (if (or (null? past) (eq? (cadr (car past)) 'C) (< (random) (/ 1 3))) 'C 'D))
