; Recursion 100,000 deep, with none of it in tail position.
(define (numbers n)
  (if (= n 0) '() (cons n (numbers (- n 1)))))

(define (sum items)
  (if (null? items) 0 (+ (car items) (sum (cdr items)))))

(define (main)
  (do ((round 0 (+ round 1))
       (total 0 (+ total (sum (numbers 100000)))))
      ((= round 8) total)))
