; Plays what its opponent plays against a cooperator.
(lambda (me them)
  (if (eq? (simulate them '(lambda anyone 'C)) 'C) 'C 'D))
