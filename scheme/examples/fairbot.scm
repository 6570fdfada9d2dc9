; Oesterheld's epsilon-grounded FairBot, with epsilon 0.05: now and then it simply cooperates, and
; otherwise it is a mirror. That ends the regress, so two copies cooperate.
(lambda (me them)
  (if (< (random) 0.05)
      'C
      (simulate them me)))
