;;; A call that has met several procedures inlines the frequent ones, and still calls any other.
(use-modules (sonde hooks))
(define (show x) (write x) (newline))

(define (adder n) (lambda (x) (+ x n)))
(define (double x) (* x 2))
(define (sum-below x) (do ((i 0 (+ i 1)) (sum 0 (+ sum i))) ((>= i x) sum)))
(define usual (vector (adder 1) double sum-below))

(define (inside f x) (list x (f x)))
(define (at-end f x) (f x))
(define (tested f x) (if (f x) 'yes 'no))
(define (warm caller) (do ((i 0 (+ i 1))) ((= i 900)) (caller (vector-ref usual (modulo i 3)) 4)))
(for-each warm (list inside at-end tested))

(define (outcomes caller)
  (map (lambda (f) (guard (e (#t 'error)) (caller f 5)))
       (list (adder 1) (adder 10) double sum-below - not cons 'no-procedure)))
(show (outcomes inside)) ;=> ((5 6) (5 15) (5 10) (5 10) (5 -5) (5 #f) error error)
(show (outcomes at-end)) ;=> (6 15 10 10 -5 #f error error)
(show (outcomes tested)) ;=> (yes yes yes yes yes no error error)

;; A wrong guess inside one of them.
(warm inside)
(show (inside double 1.5)) ;=> (1.5 3.0)

;; A hook sees each call of one that was inlined.
(warm inside)
(define calls 0)
(define hook (attach-hook 'apply (lambda (frame) (set! calls (+ calls 1))) #:only double))
(warm inside)
(detach-hook hook)
(show calls) ;=> 300

;; Rest lists of each length that is made in place, and of the first that is not.
(define (rest-0 . rest) rest)
(define (rest-4 a b c d . rest) (cons d rest))
(define (rests) (map (lambda (n) (list (apply rest-0 (iota n)) (apply rest-4 (iota (+ n 4))))) (iota 4)))
(show (do ((i 0 (+ i 1)) (result #f (rests))) ((= i 100) result)))
;=> ((() (3)) ((0) (3 4)) ((0 1) (3 4 5)) ((0 1 2) (3 4 5 6)))
