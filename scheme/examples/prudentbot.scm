; As proof-fairbot, but it must also be provable, at level 1, that the opponent defects against a
; defector. So it exploits a program that always cooperates.
(modal (me them)
  (and (provable (cooperates them me))
       (provable 1 (defects them defect)))
  'D)
