;;; Work that does little but allocate: binary trees that are built, counted and dropped.

(define (build depth)
  (if (= depth 0)
      '()
      (cons (build (- depth 1)) (build (- depth 1)))))

(define (count-pairs tree)
  (if (null? tree)
      0
      (+ 1 (count-pairs (car tree)) (count-pairs (cdr tree)))))

(define (churn trees)
  (do ((left trees (- left 1))
       (sum 0 (+ sum (count-pairs (build 12)))))
      ((= left 0) sum)))
