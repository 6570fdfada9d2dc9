; Plays the opposite of what its opponent plays against a defector.
(lambda (me them)
  (if (eq? (simulate them '(lambda anyone 'D)) 'C) 'D 'C))
