;;; What Guile runs in the place of hooks.scm.
(use-modules ((scheme base) #:select (bytevector bytevector-u8-ref bytevector-u8-set!
                                      define-record-type guard inexact let-values let*-values
                                      raise-continuable square vector-map))
             ((srfi srfi-1) #:select (any fold))
             (ice-9 control)
             (ice-9 receive))

(define raise raise-exception)

;; The default `force` is written in C, whose frames cannot be resumed.
(define force (@ (scheme lazy) force))
(define-syntax-rule (delay expression) ((@ (scheme lazy) delay) expression))

(define (toggle! period . procedures) #f)
(define (detach-all!) #f)

;; Guile finds the extents that a jump stays in by comparing the words of two stacks, and errs in
;; both directions. A binding of a fluid, which is a new object each time, prevents each error.
(define padding (make-fluid))
(define (padded thunk) (lambda () (with-fluid* padding #f thunk)))

;; It may leave and enter again the innermost extent, where R7RS 6.10 calls neither thunk.
(define (dynamic-wind before thunk after)
  ((@ (guile) dynamic-wind) before (padded thunk) after))

;; It takes a resumed extent for the original, if a new prompt happens to be as deep as the old.
(define (call-with-prompt tag thunk handler)
  ((@ (guile) call-with-prompt) tag (padded thunk) handler))

;; R7RS leaves the order of operands open. Guile's interpreter goes from left to right, as Sonde
;; does, except where it knows the operator to be one of these.
(define > (@ (guile) >))
(define >= (@ (guile) >=))
(define <= (@ (guile) <=))

;; R7RS 6.2.6 defines these for integers alone. Guile rounds an exact operand before it divides, so
;; its (modulo 9007199254740993 2.0) is 0.0, where Sonde gives the true remainder.
(define (exactly divide)
  (lambda (a b)
    (unless (and (integer? a) (integer? b))
      (error "not integers:" a b))
    (let ((result (divide a b)) (true-result (divide (inexact->exact a) (inexact->exact b))))
      (if (= result true-result) result (inexact true-result)))))
(define quotient (exactly (@ (guile) quotient)))
(define floor-quotient (exactly (@ (guile) floor-quotient)))
(define remainder (exactly (@ (guile) remainder)))
(define modulo (exactly (@ (guile) modulo)))

;; The sign of a zero is as IEEE 754 has it in Sonde. Guile's (round -0.5) is 0.0, and it takes
;; (- 0 0.0) for a negation.
(define (round x)
  (let ((rounded ((@ (guile) round) x)))
    (if (zero? rounded) (* 0 x) rounded)))
(define (- a . rest)
  (let ((widen? (and (eqv? a 0) (pair? rest) (inexact? (car rest)))))
    (apply (@ (guile) -) (if widen? 0.0 a) rest)))
