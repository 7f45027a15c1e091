;;; Hot code with a procedure and a line that never run.

(define (idle x) x)

(define (fibonacci n)
  (cond ((< n 0)
         (idle n))
        ((< n 2) n)
        (else (+ (fibonacci (- n 1)) (fibonacci (- n 2))))))
