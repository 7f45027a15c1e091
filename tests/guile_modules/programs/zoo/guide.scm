(define-module (zoo guide)
  #:autoload (zoo night) (owl after-dark)
  #:autoload (zoo absent) (dodo)
  #:export (tour extinct))

(display "the guide arrives\n")
(define (tour) (after-dark (owl)))
(define (extinct) (list (dodo) (@ (zoo absent) moa)))
