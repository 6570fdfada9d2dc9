; Always fails, so that both sides earn nothing.
(lambda (me them) (car))
