;;; A program that spends its time in GOOPS: dispatch on one class and on two, next-method,
;;; accessors, slots by name, `make` with and without `initialize`, and methods for + and equal?.

(define-module (objects)
  #:use-module (oop goops)
  #:use-module (srfi srfi-1))

;;; Bodies that move in a box, and meet.

(define-class <vec> ()
  (x #:init-keyword #:x #:init-value 0. #:getter x)
  (y #:init-keyword #:y #:init-value 0. #:getter y))

(define (vec x y) (make <vec> #:x x #:y y))
(define-method (+ (a <vec>) (b <vec>)) (vec (+ (x a) (x b)) (+ (y a) (y b))))
(define-method (* (k <real>) (a <vec>)) (vec (* k (x a)) (* k (y a))))
(define-method (equal? (a <vec>) (b <vec>)) (and (= (x a) (x b)) (= (y a) (y b))))

(define-class <body> ()
  (place #:init-keyword #:place #:accessor place)
  (velocity #:init-keyword #:velocity #:accessor velocity)
  (age #:init-value 0 #:accessor age))

(define-class <fuelled> () (fuel #:init-value 1000 #:accessor fuel))
(define-class <rock> (<body>))
(define-class <comet> (<rock>))
(define-class <ship> (<body> <fuelled>))

(define-method (advance! (body <body>) time)
  (set! (place body) (+ (place body) (* time (velocity body))))
  (set! (age body) (+ (age body) 1))
  (when (> (max (abs (x (place body))) (abs (y (place body)))) 100.)
    (set! (velocity body) (* -1. (velocity body)))))

(define-method (advance! (comet <comet>) time)
  (next-method comet (* 2. time)))

(define-method (advance! (ship <ship>) time)
  (set! (fuel ship) (modulo (- (fuel ship) 1) 1000))
  (next-method))

(define-method (damage (a <body>) (b <body>)) (if (equal? (velocity a) (velocity b)) 0 1))
(define-method (damage (a <ship>) (b <rock>)) (+ 2 (next-method)))
(define-method (damage (a <ship>) (b <comet>)) (+ 4 (next-method)))
(define-method (damage (a <rock>) (b <fuelled>)) (modulo (fuel b) 3))

(define (simulate steps)
  (define bodies
    (list-tabulate 60 (lambda (i)
                        (make (list-ref (list <rock> <comet> <ship>) (modulo (quotient (* i i) 7) 3))
                          #:place (vec (* i 1.) 0.)
                          #:velocity (vec (* (modulo i 5) .25) (* (modulo i 2) .5))))))
  (do ((step 0 (+ step 1))
       (total 0 (fold (lambda (a b total) (+ total (damage a b))) total bodies (cdr bodies))))
      ((= step steps) total)
    (for-each (lambda (body) (advance! body .5)) bodies)))

;;; Trees of expressions, which are differentiated and evaluated.

(define-class <node> () (size #:init-value 1))
(define-class <constant> (<node>) (value #:init-keyword #:value))
(define-class <variable> (<node>))
(define-class <binary> (<node>) (left #:init-keyword #:left) (right #:init-keyword #:right))
(define-class <sum> (<binary>))
(define-class <product> (<binary>))

(define-method (initialize (node <binary>) initargs)
  (next-method)
  (slot-set! node 'size (+ 1 (slot-ref (slot-ref node 'left) 'size)
                           (slot-ref (slot-ref node 'right) 'size))))

(define (constant value) (make <constant> #:value value))
(define (sum a b) (make <sum> #:left a #:right b))

(define (product a b)
  (if (and (is-a? a <constant>) (eqv? (slot-ref a 'value) 1))
      b
      (make <product> #:left a #:right b)))

(define-method (derive (node <constant>)) (constant 0))
(define-method (derive (node <variable>)) (constant 1))
(define-method (derive (node <sum>))
  (sum (derive (slot-ref node 'left)) (derive (slot-ref node 'right))))
(define-method (derive (node <product>))
  (sum (product (derive (slot-ref node 'left)) (slot-ref node 'right))
       (product (slot-ref node 'left) (derive (slot-ref node 'right)))))

(define-method (combine (node <sum>) a b) (+ a b))
(define-method (combine (node <product>) a b) (* a b))

(define-method (evaluate (node <constant>) at) (slot-ref node 'value))
(define-method (evaluate (node <variable>) at) at)
(define-method (evaluate (node <binary>) at)
  (modulo (combine node (evaluate (slot-ref node 'left) at) (evaluate (slot-ref node 'right) at))
          10007))

(define (polynomial degree)
  (if (zero? degree)
      (constant 3)
      (sum (constant degree) (product (make <variable>) (polynomial (- degree 1))))))

(define (differentiate rounds)
  (fold (lambda (at total)
          (let ((third (derive (derive (derive (polynomial 12))))))
            (+ total (evaluate third at) (slot-ref third 'size))))
        0 (iota rounds)))

(write (list (simulate 20000) (differentiate 300)))
(newline)
