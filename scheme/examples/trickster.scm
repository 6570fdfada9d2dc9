; Simulates its opponent in a world where every simulation says C, and cooperates if it then does.
; An opponent that simulates it back is told C at once, so there is no regress.
(lambda (me them)
  (let* ((says-c (lambda (fuel expr env) (list fuel 'C)))
         (world (rebind 'run says-c (global-environment)))
         (move (cadr (run 10000 `(,them ',them ',me) world))))
    (if (eq? move 'C) 'C 'D)))
