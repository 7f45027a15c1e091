;;; A server that leaks: each request leaves a listener behind, and the listener holds the request.

(define-record-type <request>
  (make-request id body)
  request?
  (id request-id)
  (body request-body))

(define listeners '())
(define recent (make-hash-table))

(define (on-request r)
  (set! listeners (cons (lambda () (request-id r)) listeners)))

(define (handle n)
  (let ((request (make-request n (make-string 60 #\x))))
    (on-request request)
    (hash-set! recent (modulo n 20000) (number->string n))))

(define (serve count)
  (do ((n 0 (+ n 1))) ((= n count))
    (handle n)))

(serve 100000)
