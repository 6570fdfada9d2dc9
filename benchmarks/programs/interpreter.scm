; An interpreter of a small Scheme, running a recursive function.
(define (evaluate form scope)
  (cond ((symbol? form) (cdr (assq form scope)))
        ((not (pair? form)) form)
        (else
         (case (car form)
           ((quote) (cadr form))
           ((if) (evaluate (if (evaluate (cadr form) scope) (caddr form) (cadddr form)) scope))
           ((lambda)
            (lambda values (evaluate (caddr form) (append (map cons (cadr form) values) scope))))
           (else
            (apply (evaluate (car form) scope)
                   (map (lambda (operand) (evaluate operand scope)) (cdr form))))))))

(define (main)
  (evaluate '((lambda (fib) (fib fib 22))
              (lambda (fib n) (if (< n 2) n (+ (fib fib (- n 1)) (fib fib (- n 2))))))
            (list (cons '+ +) (cons '- -) (cons '< <))))
