;; Native code for inexact complex numbers gives what the built-ins give, signed zeros included.
;modes default eager
(use-modules (srfi srfi-1))
(define (show x) (write x) (newline))

(define numbers
  '(1.5-2.25i -0.0+0.0i 0.0-0.0i 1e300+1e300i 1e-300-3.0i 2.5 -0.0 +inf.0 0 3
    +inf.0+nan.0i +nan.0+1.0i 1/2 1+2i))

(define (outcome procedure x y)
  (guard (error (#t 'error)) (procedure x y)))

;; The pairs on which `expression` differs from the same with every call made through `apply`, once
;; it is compiled for numbers like `a` and `b`.
(define (disagreements expression a b)
  (define (indirect form)
    (if (pair? form)
        `(apply (list-ref (list ,(car form)) 0) (list ,@(map indirect (cdr form))))
        form))
  (define (make body) (eval `(lambda (x y) ,body) (interaction-environment)))
  (define reference (make (indirect expression)))
  (append-map
   (lambda (x)
     (let ((fast (make expression)))
       (filter-map (lambda (y)
                     (do ((i 0 (+ i 1))) ((= i 300)) (fast a b))
                     (and (not (eqv? (outcome fast x y) (outcome reference x y)))
                          (list expression x y)))
                   numbers)))
   numbers))

(define z 0.5+2.0i)
(define (on-each-mixture operator)
  (append-map (lambda (a b) (disagreements `(,operator x y) a b))
              (list z z 2.0 z 2)
              (list z 2.0 z 2 z)))

(show (append-map on-each-mixture '(+ - * /))) ;=> ()
(show (disagreements '(+ (* x x) y (square y)) z z)) ;=> ()
(show (disagreements '(- (real-part x) (imag-part y)) z z)) ;=> ()
(show (disagreements '(make-rectangular x y) 1.0 2.0)) ;=> ()
(show (disagreements '(make-rectangular x y) 1 2.0)) ;=> ()
(show (disagreements '(eqv? (* x 2.0) (* 2.0 y)) z z)) ;=> ()
(show (disagreements '(number? (+ x y)) z z)) ;=> ()

(show (list (- -0.0+1.0i 0) (* +inf.0+nan.0i 1.0+1.0i))) ;=> (-0.0+1.0i +inf.0+inf.0i)

;; A number that was never made is there when a later guess fails.
(define (shifted x y) (let ((double (+ x x))) (if (> (+ y 1) 2) double 0)))
(do ((i 0 (+ i 1))) ((= i 400)) (shifted z 0))
(show (shifted z 3/2)) ;=> 1.0+4.0i
