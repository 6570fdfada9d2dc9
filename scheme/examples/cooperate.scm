; Always cooperates.
(lambda (me them) 'C)
