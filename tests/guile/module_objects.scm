(define (show . values) (write values) (newline))

;; Two modules may use all of each other.
(define a (make-fresh-user-module))
(define b (make-fresh-user-module))
(module-use! a b)
(module-use! b a)
(module-define! b 'x 1)
(show (eval 'x a) (module-variable a 'y)) ;=> (1 #f)

;; Hot code sees each new value of a variable.
(define step 1)
(define (sum) (do ((i 0 (+ i 1)) (total 0 (+ total step))) ((= i 2000) total)))
(define variable (module-variable (current-module) 'step))
(show (map (lambda (n) (variable-set! variable n) (sum)) '(1 2 3))) ;=> ((2000 4000 6000))

;; A variable outlives the last mention of its module.
(define kept
  (let ((module (make-module)))
    (module-define! module 'x (list 'kept))
    (module-variable module 'x)))
(gc)
(show (variable-ref kept)) ;=> ((kept))

;; Changing the core reaches modules, but not the built-in procedures.
(module-set! the-root-module 'reverse (lambda (items) 'changed))
(show (eval '(reverse '(1 2)) a) (map 1+ '(1 2))) ;=> (changed (2 3))
