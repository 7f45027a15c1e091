(define-module (goops flat)
  #:use-module (oop goops)
  #:export (<flat> x norm))

(define-class <flat> () (x #:accessor x #:init-value 'flat))
(define-method (norm (vector <flat>)) 2)
