;;; Awkward names, namesakes, recursion, inlining, zones and allocation. Its argument is a size.
(import (scheme base) (scheme process-context) (sonde profile))

(define-syntax define-busy
  (syntax-rules ()
    ((_ name) (define (name n) (do ((i 0 (+ i 1))) ((= i n) n))))))

(define-busy |semi;colon|)
(define-busy <point>-x)
(define-busy |say "hi" & \\ <script>|)
(define-busy |step 2|)
(define-busy |two\nlines|)
(define-busy größe-λ)
(define-busy |(1) first|)

(define (left n)
  (define (iter n) (do ((i 0 (+ i 1))) ((= i n) n)))
  (+ 1 (iter n)))
(define (right n)
  (define (iter n) (do ((i 0 (+ i 1))) ((= i n) n)))
  (+ 1 (iter n)))

(define (ping d n) (+ 1 (if (= d 0) (größe-λ n) (pong (- d 1) n))))
(define (pong d n) (+ 1 (ping d n)))
(define (fibo n) (if (< n 2) n (+ (fibo (- n 1)) (fibo (- n 2)))))

(define (stir x) (remainder (+ (* x 31) 7) 1000003))
(define (churn n) (do ((i 0 (+ i 1)) (x 1 (stir x))) ((= i n) x)))
(define (hoard n) (do ((i 0 (+ i 1)) (kept '() (cons i kept))) ((= i n) kept)))

(define (main n)
  (for-each (lambda (busy) (+ 1 (busy n)))
            (list |semi;colon| <point>-x |say "hi" & \\ <script>| |step 2| |two\nlines|
                  |(1) first| left right))
  (with-zone '|re;cur "sion"| (ping 5 n) (fibo 24))
  (with-zone 'heap (hoard (quotient n 4)))
  (+ 1 (churn (quotient n 4))))

(do ((round (string->number (cadr (command-line))) (- round 1))) ((= round 0))
  (main 1000000))
(|step 2| 1000000)
