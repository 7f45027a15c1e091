;;; Continuation-passing style: every call is a tail call, and most are to closures.
(define (tak x y z k)
  (if (< y x)
      (tak (- x 1) y z
           (lambda (a)
             (tak (- y 1) z x
                  (lambda (b)
                    (tak (- z 1) x y (lambda (c) (tak a b c k)))))))
      (k z)))

(define (pass x) (tak x 16 8 (lambda (result) result)))
