; Cooperates with an opponent that cooperates with it quickly. The sources are not quoted,
; so the simulated opponent is handed procedures.
(lambda (me them)
  (let ((result (run 1000 (list them them me) (rebind 'run run (global-environment)))))
    (if (< 500 (car result))
        (if (equal? (cadr result) 'C) 'C 'D)
        'D)))
