(define-library (shapes area)
  (export area)
  (import (scheme base))
  (begin
    (define (area shape)
      (if (eq? (car shape) 'square)
          (square (cadr shape))
          (disc (cadr shape))))

    (define (disc radius)
      (* 3 radius radius))))
