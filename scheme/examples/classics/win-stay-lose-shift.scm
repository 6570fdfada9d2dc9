; Also called Pavlov. Keeps its move if the opponent cooperated, and changes it if not.
(lambda (me them past)
  (if (or (null? past) (eq? (car (car past)) (cadr (car past)))) 'C 'D))
