; Cooperates if it is provable that its opponent cooperates with it. By Löb's theorem two such agents
; cooperate, however each is worded. Against a program that is no modal agent, it defects.
(modal (me them)
  (provable (cooperates them me))
  'D)
