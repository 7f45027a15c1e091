;;; Division by a constant, a shift by a variable, and a sum made in its operand's own register give
;;; what C gives.
;modes default eager
(import (scheme base) (scheme write) (srfi 1) (only (guile) ash))
(define (slowly procedure . arguments) (apply procedure (list-copy arguments)))

(define largest (- (expt 2 60) 1))
(define smallest (- (expt 2 60)))

;; The extremes, and the fixnums on each side of the multiples that are nearest to those and to 0.
(define (dividends divisor)
  (let ((top (- largest (slowly remainder largest divisor))))
    (filter (lambda (n) (<= smallest n largest))
            (append-map (lambda (n) (list (- n 1) n (+ n 1) (- 1 n) (- n) (- -1 n)))
                        (list 0 divisor (* 7 divisor) top largest)))))

(define (agrees? fast slow operands)
  (every (lambda (round) (every (lambda (n) (eqv? (fast n) (slow n))) operands)) (iota 20)))

(define-syntax check-divisions
  (syntax-rules ()
    ((_ divisor ...)
     (write
      (list (and (agrees? (lambda (n) (quotient n divisor)) (lambda (n) (slowly quotient n divisor))
                          (dividends divisor))
                 (agrees? (lambda (n) (remainder n divisor)) (lambda (n) (slowly remainder n divisor))
                          (dividends divisor))
                 (agrees? (lambda (n) (modulo n divisor)) (lambda (n) (slowly modulo n divisor))
                          (dividends divisor)))
            ...)))))

(check-divisions 1 3 7 10 641 268435456 2147483647 4294967296 4294967297 576460752303423488
                 1152921504606846975 -3)
;=> (#t #t #t #t #t #t #t #t #t #t #t #t)
(newline)

;; The count comes third, in the register that the shift itself needs.
(define (shift unused n count) (list (ash n count) (ash count (modulo n 8)) count))
(write (every (lambda (n)
                (every (lambda (count)
                         (equal? (shift #f n count)
                                 (list (slowly ash n count) (slowly ash count (modulo n 8)) count)))
                       (iota 141 -70)))
              (list 0 1 -1 5 -5 largest smallest (expt 2 30) (expt 2 70))))
;=> #t
(newline)

;; The sum overflows long after the loop was compiled.
(define (count-from n step)
  (do ((i 0 (+ i 1)) (n n (+ n step)) (m (- n) (- m step))) ((= i 5000) (list n m))))
(write (count-from (- largest 4000) 1))
;=> (1152921504606847975 -1152921504606847975)
(newline)
