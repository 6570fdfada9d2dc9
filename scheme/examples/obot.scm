; Cooperates only with an opponent that cooperates with both a cooperator and a defector.
(lambda (me them)
  (if (and (eq? (simulate them '(lambda anyone 'C)) 'C)
           (eq? (simulate them '(lambda anyone 'D)) 'C))
      'C
      'D))
