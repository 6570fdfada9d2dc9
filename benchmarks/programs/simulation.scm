; One program simulating another, which reads and simulates it back. Gambit has no run, so this uses eval.
(define cooperator '(lambda (me them) 'C))

(define reader
  '(lambda (me them)
     (define (mentions? word tree)
       (if (pair? tree)
           (or (mentions? word (car tree)) (mentions? word (cdr tree)))
           (eq? word tree)))
     (cond ((mentions? 'eval them) (if (mentions? 'C them) 'C 'D))
           (else ((eval them) them me)))))

(define prober
  '(lambda (me them)
     (let ((opponent (eval them)))
       (if (and (eq? (opponent them cooperator) 'C) (eq? (opponent them me) 'C)) 'C 'D))))

(define (main)
  (let ((play (eval prober)))
    (do ((round 0 (+ round 1))
         (agreed 0 (if (eq? (play prober reader) 'C) (+ agreed 1) agreed)))
        ((= round 8000) agreed))))
