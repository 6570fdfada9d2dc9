; Defects first, and then plays what its opponent played last.
(lambda (me them past)
  (if (null? past) 'D (cadr (car past))))
