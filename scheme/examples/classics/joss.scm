; Tit for tat that sneaks in a defection one time in ten.
(lambda (me them past)
  (if (or (null? past) (and (eq? (cadr (car past)) 'C) (< (random) 0.9))) 'C 'D))
