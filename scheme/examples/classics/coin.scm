; Tosses a coin.
(lambda (me them past)
  (if (< (random) 0.5) 'C 'D))
