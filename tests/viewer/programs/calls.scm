;;; Calls, tail calls and a raise.
(define (fibo n)
  (if (< n 2) n (+ (fibo (- n 1)) (fibo (- n 2)))))

(define (spin n)
  (if (> n 0) (spin (- n 1)) 'spun))

(define (fail why)
  (raise why))

(fibo 3)
(spin 2)
(guard (problem (#t problem)) (fail 'needle))
(fibo 15)
