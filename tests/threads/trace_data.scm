;; As data, a line of another thread is wrapped with its number.
(use-modules (ice-9 threads) (sonde trace))

(define (double x) (* 2 x))
(define (both) (+ (join-thread (make-thread double 1)) (double 2)))
(write (trace->list both #:only (list double)))
(newline)
;=> ((thread 2 (call 0 double 1)) (thread 2 (return 0 2)) (call 0 double 2) (return 0 4))
