;;; Calls that do next to nothing, so that what they cost is that of observing them.

(define (handle n) (+ n 1))

(define (serve count)
  (do ((n 0 (handle n))) ((= n count) n)))
