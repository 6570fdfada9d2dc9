; Text that is built, split into words and counted.
(define (sentence n)
  (if (= n 0)
      ""
      (string-append "word" (number->string (remainder (* n n) 37)) " " (sentence (- n 1)))))

(define (words text)
  (let scan ((start 0) (end 0) (found '()))
    (cond ((= end (string-length text)) (reverse found))
          ((char=? (string-ref text end) #\space)
           (scan (+ end 1) (+ end 1) (cons (substring text start end) found)))
          (else (scan start (+ end 1) found)))))

(define (shout word)
  (list->string (map char-upcase (reverse (string->list word)))))

(define (distinct items seen)
  (cond ((null? items) seen)
        ((member (car items) seen) (distinct (cdr items) seen))
        (else (distinct (cdr items) (cons (car items) seen)))))

(define (main)
  (do ((round 0 (+ round 1))
       (letters 0 (+ letters
                     (string-length
                      (apply string-append (distinct (map shout (words (sentence 100))) '()))))))
      ((= round 700) letters)))
