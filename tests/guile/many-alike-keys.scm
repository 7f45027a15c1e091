;; So many keys with one quick hash that comparing each with the others would take many minutes.
;modes default
(define (total make count)
  (let ((table (make-hash-table))
        (keys (map make (iota count))))
    (for-each (lambda (key) (hash-set! table key 1)) keys)
    (fold (lambda (key sum) (+ sum (hash-ref table key))) 0 keys)))

(define zeros (make-list 130 0))
(write (list (total (lambda (i) (list (lambda () i))) 300000)
             (total (lambda (i) (list->vector (append zeros (list i)))) 60000)
             (total (lambda (i) (append zeros (list i))) 60000)))
;=> (300000 60000 60000)
(newline)

;; A key may nest deeper than the C stack could.
(define (nest depth item) (if (= depth 0) item (nest (- depth 1) (list item))))
(write (total (lambda (i) (nest 200000 i)) 6)) ;=> 6
(newline)
