;; An array that holds itself can be printed, compared and hashed.
(define (holding-itself)
  (let ((array (make-array 0 1 2)))
    (array-set! array array 0 1)
    array))
(define (show object) (write object) (newline))

(show (holding-itself)) ;=> #0=#2((0 #0#))
(show (equal? (holding-itself) '#0=#2((0 #0#)))) ;=> #t
(show (= (hash (holding-itself) 1000003) (hash (holding-itself) 1000003))) ;=> #t
