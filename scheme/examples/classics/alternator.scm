; Cooperates and defects in turns.
(lambda (me them past)
  (if (or (null? past) (eq? (car (car past)) 'D)) 'C 'D))
