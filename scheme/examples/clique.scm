; Cooperates only with its own copy.
(lambda (me them)
  (if (equal? me them) 'C 'D))
