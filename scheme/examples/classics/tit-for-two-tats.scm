; Defects only after two defections in a row.
(lambda (me them past)
  (if (and (pair? past) (pair? (cdr past))
           (eq? (cadr (car past)) 'D) (eq? (cadr (cadr past)) 'D))
      'D
      'C))
