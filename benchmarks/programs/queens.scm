; A search: the ways to place nine queens.
(define (safe? row placed distance)
  (or (null? placed)
      (and (not (= (car placed) row))
           (not (= (abs (- (car placed) row)) distance))
           (safe? row (cdr placed) (+ distance 1)))))

(define (ways size placed)
  (if (= (length placed) size)
      1
      (let next ((row 0) (found 0))
        (cond ((= row size) found)
              ((safe? row placed 1) (next (+ row 1) (+ found (ways size (cons row placed)))))
              (else (next (+ row 1) found))))))

(define (main) (+ (ways 9 '()) (ways 9 '()) (ways 9 '())))
