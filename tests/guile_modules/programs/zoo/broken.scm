(define-module (zoo broken))

(throw 'broken)
