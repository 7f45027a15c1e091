;; Heaps of a given size in megabytes, for the census to go through.

(define-record-type <request>
  (make-request id body headers)
  request?
  (id request-id)
  (body request-body)
  (headers request-headers))

(define listeners '())
(define by-id (make-hash-table))
(define items '())

;; A request takes about 255 bytes in 9 objects. Two roots share it, in different orders.
(define (fill-with-requests! megabytes)
  (do ((id (quotient (* megabytes 1000000) 255) (- id 1))) ((= id 0))
    (let ((request (make-request id (make-string 10 #\x) (list (cons 'id id) (make-vector 4 id)))))
      (set! listeners (cons (lambda () request) listeners))
      (hashv-set! by-id id request))))

(define (fill-with-list! megabytes)
  (set! items (make-list (quotient (* megabytes 1000000) 16) 0)))
