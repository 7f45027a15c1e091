;;; Procedures whose costs are known in proportion. The tests of the profiler load this file.

(define (spin n) (if (> n 0) (spin (- n 1)) 0))
(define (deep d n) (if (= d 0) (spin n) (+ 1 (deep (- d 1) n))))

(define (ping d n) (if (= d 0) (spin n) (+ 1 (pong (- d 1) n))))
(define (pong d n) (+ 1 (ping d n)))

(define (sixty n) (+ 1 (spin (* 6 n))))
(define (thirty n) (+ 1 (spin (* 3 n))))
(define (ten n) (+ 1 (spin n)))
(define (split n) (+ (sixty n) (thirty n) (ten n)))

;; Each keeps a long list alive for a while, so that collections have work to do.
(define (hoard n) (do ((i 0 (+ i 1)) (kept '() (cons i kept))) ((= i n) kept)))
(define (gather n) (do ((i 0 (+ i 1)) (kept '() (cons i kept))) ((= i n) kept)))
(define (allocate n) ; In turns, so that both lead to every collection.
  (do ((i 0 (+ i 100)) (kept '() (list kept (hoard 300) (gather 100) (spin 100))))
      ((>= i n) (length kept))))

(define (escape-often n)
  (do ((i 0 (+ i 1))
       (sum 0 (+ sum (call/cc (lambda (k) (+ 1 (k 1)))))))
      ((= i n) sum)))
