(define-module (zoo shop) #:export (sound price))

(define (sound) 'plain)
(define price 5)
