(define-module (shapes square)
  #:export (square-area square-scaler))

(define (square-area side)
  (times side side))

(define (times a b)
  (* a b))

(define (square-scaler factor)
  (lambda (side)
    (times factor side)))
