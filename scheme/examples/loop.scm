; Never answers, and so runs out of fuel.
(lambda (me them)
  (let forever () (forever)))
