;; Native code that is specialised to one kind of value stays right when it meets another.
(define (show x) (write x) (newline))
(define (warm f . arguments) (do ((i 0 (+ i 1))) ((= i 400)) (apply f arguments)))
(define largest 1152921504606846975)

(define (add a b) (+ a b))
(warm add 1 2)
(show (list (add largest 1) (add 1.5 2) (add 1/2 1/3) (add 2 3))) ;=> (1152921504606846976 3.5 5/6 5)

(define (scale x) (* x 2.0))
(warm scale 1.5)
(show (list (scale 3) (scale 1e300) (scale 1e-300) (scale 1/4))) ;=> (6.0 2.0e300 2.0e-300 0.5)

(define (divisions a b) (list (quotient a b) (remainder a b) (modulo a b)))
(warm divisions 7 2)
(show (list (divisions -7 2) (divisions 7 -2) (divisions -6 3))) ;=> ((-3 -1 1) (-3 1 -1) (-2 0 0))
(show (divisions (- -1 largest) -1)) ;=> (1152921504606846976 0 0)
(show (guard (e (#t 'refused)) (divisions 1 0))) ;=> refused

(define (by-four a) (list (quotient a 4) (remainder a 4) (modulo a 4)))
(warm by-four 9)
(show (map by-four '(9 -9 -8 -1))) ;=> ((2 1 1) (-2 -1 3) (-2 0 0) (0 -1 3))

(define (order a b) (list (< a b) (<= a b) (= a b) (>= a b) (not (> a b))))
(warm order 1.0 2.0)
(show (order +nan.0 1.0)) ;=> (#f #f #f #f #t)
(show (order 9007199254740993 9007199254740992.0)) ;=> (#f #f #f #t #f)

(define (same? a b) (list (eqv? a b) (equal? a b)))
(warm same? 1 2)
(show (map same? (list +nan.0 2 1e300 "a" #\a) (list (- +nan.0) 2.0 1e300 (string #\a) #\b)))
;=> ((#t #t) (#f #f) (#t #t) (#f #t) (#f #f))

(define (root x) (sqrt x))
(warm root 4.0)
(show (list (real? (root -4.0)) (root 9))) ;=> (#f 3)

(define (item v i) (vector-ref v i))
(warm item #(1 2) 1)
(show (map (lambda (v i) (guard (e (#t 'refused)) (item v i))) '(#(1) #(1) "a" #(7)) '(1 -1 0 0)))
;=> (refused refused refused 7)

;; A running loop overflows, and its unboxed variable survives the way out.
(define (grow n)
  (let loop ((i 0) (product 1) (sum 0.0))
    (if (= i n)
        (list product sum)
        (loop (+ i 1) (if (> i 2930) (* product 2) product) (+ sum 0.5)))))
(show (grow 3000)) ;=> (590295810358705651712 1500.0)

;; A call site meets other procedures, with other shapes.
(define (call f) (list (f 1 2)))
(warm call add)
(show (map call (list add cons list (case-lambda ((a) 'one) ((a . b) b)))))
;=> ((3) ((1 . 2)) ((1 2)) ((2)))

;; What a procedure has met elsewhere does not mislead the code that inlines it.
(define (plus a b) (+ a b))
(plus 1 0.5)
(define (double x) (plus x x))
(warm double 1)
(show (double 21)) ;=> 42

(define-record-type point (make-point x) point? (x point-x))
(define (closure-if-odd f x) (if (odd? x) (list (f x)) x))
(define (accessor-if-point f x) (if (point? x) (list (f x)) x))
(closure-if-odd (let ((l (list 1))) (lambda (x) l)) 1)
(accessor-if-point point-x (make-point 1))
(define (never-calls x)
  (list (closure-if-odd #f x) (closure-if-odd (cons 1 (* x 1.5)) x) (accessor-if-point #f x)))
(warm never-calls 2)
(show (never-calls 4)) ;=> (4 4 4)

;; A consumer is taken to get as many values as it wants.
(define (one producer) (call-with-values producer (lambda (a) (list a))))
(define (two producer) (call-with-values producer (lambda (a b) (list a b))))
(define (outcomes consume usual)
  (warm consume usual)
  (map (lambda (producer) (guard (e (#t 'error)) (consume producer)))
       (list (lambda () (values 1 2 3)) (lambda () (vector 1 2)) (lambda () (values 1 2)) values)))
(show (outcomes one (lambda () 0))) ;=> (error (#(1 2)) error error)
(show (outcomes two (lambda () (values 0 0)))) ;=> (error error (1 2) error)

(define (bits a b c) (list (logand a b c) (logxor a b c) (max a b c) (logtest a b)))
(warm bits 7 3 1)
(show (bits -2 5 12)) ;=> (4 -9 12 #t)
(show (bits 8 7 -1)) ;=> (0 -16 8 #f)
(show (bits (- 3 (expt 2 70)) 255 -1)) ;=> (3 1180591620717411303171 255 #t)
(show (bits largest (- -1 (expt 2 64)) (+ 6 (expt 2 64)))) ;=> (6 -1152921504606846970 18446744073709551622 #t)

(define (alike? a b) (list (eqv? a b) (equal? a b)))
(warm alike? 'a "b")
(show (list (alike? 'a 'b) (alike? 'a "a") (alike? "a" 'a) (alike? "a" (string #\a)))) ;=> ((#f #f) (#f #f) (#f #f) (#f #t))
