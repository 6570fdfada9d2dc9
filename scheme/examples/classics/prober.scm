; Opens with D, C, C. If the opponent cooperated in the second and third rounds, it then always
; defects. Otherwise it plays tit for tat.
(lambda (me them past)
  (let ((played (length past)))
    (cond ((= played 0) 'D)
          ((< played 3) 'C)
          (else (let ((opening (list-tail past (- played 3))))
                  (if (and (eq? (cadr (car opening)) 'C) (eq? (cadr (cadr opening)) 'C))
                      'D
                      (cadr (car past))))))))
