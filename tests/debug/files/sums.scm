;; Sums of squares.

(define (square x)
  (* x x))

(define (sum-squares items)
  ;; A loop, which has no frame.
  (let loop ((rest items) (total 0))
    (if (null? rest)
        total
        (loop (cdr rest)
              (+ total (square (car rest)))))))

(define (sign n)
  (list (if (< n 0)
            'negative
            'other)))

(define first (square 3))
(define second (square first))
