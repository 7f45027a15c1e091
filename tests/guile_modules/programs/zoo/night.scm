(define-module (zoo night) #:export (owl after-dark))

(display "night falls\n")
(define (owl) 'hoots)
(define-syntax-rule (after-dark form) (list 'dark form))
