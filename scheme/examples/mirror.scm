; Plays what its opponent plays against it. Against itself that never ends, and the fuel runs out.
(lambda (me them)
  (simulate them me))
