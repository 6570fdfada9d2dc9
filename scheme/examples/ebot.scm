; Exploits an opponent that cooperates with a defector. Otherwise it cooperates with one that
; cooperates with a cooperator, or else with a mirror.
(lambda (me them)
  (cond ((eq? (simulate them '(lambda anyone 'D)) 'C) 'D)
        ((eq? (simulate them '(lambda anyone 'C)) 'C) 'C)
        ((eq? (simulate them '(lambda (me them) (simulate them me))) 'C) 'C)
        (else 'D)))
