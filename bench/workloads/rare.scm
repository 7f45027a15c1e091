;;; A hot loop that calls `rare` once in four million rounds, and inlines it unless it is traced.
;;;
;;; The loop's speed is that of one chain of instructions, from each `x` to the next. The call stays
;;; off that chain: on it, inlining would change which moves between registers the chain has, and
;;; some CPUs take a cycle for each.

(define (rare x) (+ x 1))

(define (scramble x) (modulo (+ (* x 1103515245) 12345) 65536))

(define (churn rounds)
  (do ((i 0 (+ i 1))
       (x 1 (scramble x)))
      ((= i rounds) x)
    (when (= 0 (modulo i 4194304))
      (rare i))))

(define (run)
  (churn 2000)
  (churn 20000000))
