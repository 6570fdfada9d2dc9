; Plays what its opponent plays against it. Against itself that never ends, and the fuel runs out.
(lambda (me them)
  (cadr (run 100000 `(,them ',them ',me) (global-environment))))
