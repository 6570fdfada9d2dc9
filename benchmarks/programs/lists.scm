; A merge sort, and the list library.
(define (scramble n seed)
  (if (= n 0) '() (cons seed (scramble (- n 1) (modulo (* seed 75) 65537)))))

(define (merge left right)
  (cond ((null? left) right)
        ((null? right) left)
        ((< (car right) (car left)) (cons (car right) (merge left (cdr right))))
        (else (cons (car left) (merge (cdr left) right)))))

(define (merge-neighbours runs)
  (if (or (null? runs) (null? (cdr runs)))
      runs
      (cons (merge (car runs) (cadr runs)) (merge-neighbours (cddr runs)))))

(define (merge-sort items)
  (let again ((runs (map list items)))
    (if (null? (cdr runs)) (car runs) (again (merge-neighbours runs)))))

(define (main)
  (let ((total 0))
    (do ((seed 1 (+ seed 1)))
        ((> seed 150) total)
      (let* ((sorted (merge-sort (scramble 500 seed)))
             (table (map (lambda (x y) (list x (- y x))) sorted (reverse sorted))))
        (for-each (lambda (row) (set! total (+ total (max 0 (cadr row))))) table)
        (set! total (+ total
                       (cadr (assv (list-ref sorted 400) table))
                       (apply + (append sorted sorted))))))))
