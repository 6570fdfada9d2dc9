; Always defects.
(lambda (me them) 'D)
