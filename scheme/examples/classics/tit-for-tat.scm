; Cooperates first, and then plays what its opponent played last.
(lambda (me them past)
  (if (null? past) 'C (cadr (car past))))
