;;; What Guile runs in the place of hooks.scm.
(use-modules ((scheme base) #:select (bytevector bytevector-u8-ref bytevector-u8-set!
                                      define-record-type guard inexact let-values let*-values
                                      raise-continuable square vector-map))
             ((srfi srfi-1) #:select (any fold))
             (ice-9 control)
             (ice-9 receive))

(define raise raise-exception)
(define (toggle! period . procedures) #f)
(define (detach-all!) #f)

;; When Guile calls a continuation, it may leave and enter again the innermost extent that both
;; ends are in, where R7RS 6.10 calls neither thunk. A binding inside each extent takes that part.
(define dynamic-wind
  (let ((wind dynamic-wind) (padding (make-fluid)))
    (lambda (before thunk after)
      (wind before (lambda () (with-fluid* padding #f thunk)) after))))

;; R7RS leaves the order of operands open. Guile's interpreter goes from left to right, as Sonde
;; does, except where it knows the operator to be one of these.
(define > (@ (guile) >))
(define >= (@ (guile) >=))
(define <= (@ (guile) <=))

;; R7RS 6.2.6 defines this for integers, and Sonde refuses other numbers.
(define (floor-quotient a b)
  (if (and (integer? a) (integer? b))
      ((@ (guile) floor-quotient) a b)
      (error "not integers:" a b)))

;; The sign of a zero is as IEEE 754 has it in Sonde. Guile's (round -0.5) is 0.0, and it takes
;; (- 0 0.0) for a negation.
(define (round x)
  (let ((rounded ((@ (guile) round) x)))
    (if (zero? rounded) (* 0 x) rounded)))
(define (- a . rest)
  (let ((widen? (and (eqv? a 0) (pair? rest) (inexact? (car rest)))))
    (apply (@ (guile) -) (if widen? 0.0 a) rest)))
