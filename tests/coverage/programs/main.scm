(import (scheme base) (scheme write) (shapes area))

(define (show shape)
  (display (area shape))
  (newline))

(for-each (lambda (side) (show (list 'square side))) '(2 3))
