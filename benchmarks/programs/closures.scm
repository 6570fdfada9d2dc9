; Closures that are made, composed and assigned to.
(define (make-counter)
  (let ((count 0))
    (lambda (step) (set! count (+ count step)) count)))

(define (compose f g) (lambda (x) (f (g x))))

(define (repeated f n)
  (if (= n 1) f (compose f (repeated f (- n 1)))))

(define (main)
  (let ((counter (make-counter)))
    (do ((i 0 (+ i 1)))
        ((= i 20000) (counter 0))
      (counter ((repeated (lambda (x) (+ x i)) 25) 0)))))
