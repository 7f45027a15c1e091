(define-module (goops flat)
  #:use-module (oop goops)
  #:export (<flat> x norm abs))

(define-class <flat> () (x #:accessor x #:init-value 'flat))
(define-method (norm (vector <flat>)) 2)

;; Since it is exported, this is a new generic function, and not a method of the built-in.
(define-method (abs (n <integer>)) 'own)
