; Defects first, and then plays the opposite of what its opponent played last.
(lambda (me them past)
  (if (or (null? past) (eq? (cadr (car past)) 'C)) 'D 'C))
