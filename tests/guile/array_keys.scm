;; An array that holds itself can be printed, compared and hashed.
(define (holding-itself)
  (let ((array (make-array 0 1 2)))
    (array-set! array array 0 1)
    array))
(define (show object) (write object) (newline))

(show (holding-itself)) ;=> #0=#2((0 #0#))
(show (equal? (holding-itself) '#0=#2((0 #0#)))) ;=> #t
(show (= (hash (holding-itself) 1000003) (hash (holding-itself) 1000003))) ;=> #t

;; A shared array finds the key that it is `equal?` to.
(define (found-backwards? key)
  (let* ((table (make-hash-table))
         (last (- (array-length key) 1))
         (backwards (list->typed-array (array-type key) 1 (reverse (array->list key)))))
    (hash-set! table key #t)
    (hash-ref table (make-shared-array backwards (lambda (i) (list (- last i))) (+ last 1)))))
(show (map found-backwards? '(#(1 "b" 3) "abc" #*1101000011 #u16(1 2 3 4 5) #c32(1 +i))))
;=> (#t #t #t #t #t)
