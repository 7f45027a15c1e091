(define-module (goops deep)
  #:use-module (oop goops)
  #:export (<deep> x norm))

(define-class <deep> () (x #:accessor x #:init-value 'deep))
(define-method (norm (vector <deep>)) 3)
