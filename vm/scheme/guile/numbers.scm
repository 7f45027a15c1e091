;;; Guile's numeric procedures beyond R7RS. Those for bits and random numbers are elsewhere.

(define most-positive-fixnum (- (expt 2 60) 1))
(define most-negative-fixnum (- (expt 2 60)))

(define (inf) +inf.0)
(define (nan) +nan.0)
(define inf? (%renamed 'inf? infinite?))
(define integer-expt (%renamed 'integer-expt expt))

;;; Division with other roundings. Unlike those of R7RS, these take any real numbers.

(define (%divide who round dividend divisor)
  (%check who 1 dividend real? "a real number")
  (%check who 2 divisor real? "a real number")
  (when (zero? divisor)
    (scm-error 'numerical-overflow (symbol->string who) "Numerical overflow: division by zero" '()
               #f))
  (round (/ dividend divisor)))

(define (%euclidean who dividend divisor)
  (%divide who (lambda (ratio) (if (positive? divisor) (floor ratio) (ceiling ratio)))
           dividend divisor))

(define-syntax %left-over
  (syntax-rules ()
    ((_ quotient dividend divisor)
     (let ((times quotient))
       (- dividend (* times divisor))))))

(define (euclidean-quotient x y) (%euclidean 'euclidean-quotient x y))
(define (euclidean-remainder x y) (%left-over (%euclidean 'euclidean-remainder x y) x y))
(define (euclidean/ x y) (values (%euclidean 'euclidean/ x y) (euclidean-remainder x y)))

(define (ceiling-quotient x y) (%divide 'ceiling-quotient ceiling x y))
(define (ceiling-remainder x y) (%left-over (%divide 'ceiling-remainder ceiling x y) x y))
(define (ceiling/ x y) (values (%divide 'ceiling/ ceiling x y) (ceiling-remainder x y)))

(define (round-quotient x y) (%divide 'round-quotient round x y))
(define (round-remainder x y) (%left-over (%divide 'round-remainder round x y) x y))
(define (round/ x y) (values (%divide 'round/ round x y) (round-remainder x y)))

;; The remainder is at least minus half of the divisor's size, and less than half.
(define (%centered who dividend divisor)
  (%divide who
           (lambda (ratio) (if (positive? divisor) (floor (+ ratio 1/2)) (ceiling (- ratio 1/2))))
           dividend divisor))

(define (centered-quotient x y) (%centered 'centered-quotient x y))
(define (centered-remainder x y) (%left-over (%centered 'centered-remainder x y) x y))
(define (centered/ x y) (values (%centered 'centered/ x y) (centered-remainder x y)))

(define (round-ash integer count)
  (%check-each 'round-ash 1 (list integer count) exact-integer? "an exact integer")
  (cond ((>= count 0) (ash integer count))
        ((> (- count) (integer-length integer)) 0)
        (else (round (/ integer (ash 1 (- count)))))))
