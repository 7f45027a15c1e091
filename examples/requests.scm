;;; Answers requests, one of which takes far longer than the others.

(define (divisor-count n)
  (do ((d 1 (+ d 1))
       (count 0 (if (zero? (remainder n d)) (+ count 1) count)))
      ((> d n) count)))

(define (size-of request)
  (if (= request 4242) 100000000 1000))

(define (handle request)
  (divisor-count (size-of request)))

(define (serve count)
  (do ((request 0 (+ request 1))) ((= request count) 'done)
    (handle request)))
