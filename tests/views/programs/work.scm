;; Argument 1 scales the work of `varied`. The parts take turns, so a drift in speed hits all alike.
(import (scheme base) (scheme process-context) (sonde profile))

(define (steady n)
  (do ((i 0 (+ i 1)) (x 1 (modulo (* x 7) 1009))) ((= i n) x)))
(define (varied n)
  (do ((i 0 (+ i 1)) (x 1 (modulo (* x 7) 1009))) ((= i n) x)))
(define (parse n)
  (with-zone 'parsing (vector-length (make-vector n 0))))
(define (schedule x)
  (do ((i 0 (+ i 1)) (sum x (+ sum x))) ((= i 2000) sum)))

(define (main scale rounds)
  (do ((round 0 (+ round 1))) ((= round rounds))
    (steady 30000)
    (varied (* scale 3000))
    (parse 1000)
    (schedule (if (< round 100) 1 1.5))))

(apply main (map string->number (cdr (command-line))))
