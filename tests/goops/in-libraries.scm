;; GOOPS defines its names in the current module, which in a library's body is that library.
(define-library (pets)
  (import (scheme base) (oop goops))
  (export <cat> lives speak)
  (begin
    (define-class <cat> () (lives #:accessor lives #:init-value 9))
    (define-method (secret (cat <cat>)) 'purr)
    (define-method (speak (cat <cat>)) (secret cat))))

(import (pets) (oop goops))
(define-method (speak (n <number>)) 'beep)
(write (list (lives (make <cat>)) (map speak (list (make <cat>) 1)) (defined? 'secret)))
(newline)
;=> (9 (purr beep) #f)

;; Built-in procedures whose names Guile leaves free keep working beside the methods.
(define-method (square (cat <cat>)) 'box)
(write (list (square (make <cat>)) (square 3)))  ;=> (box 9)
(newline)

;; Values that are made in other ways than in Guile have Guile's classes.
(use-modules (system foreign))
(write (map (lambda (value) (class-name (class-of value)))
            (list %null-pointer (current-dynamic-state) (eof-object))))
(newline)
;=> (<foreign> <dynamic-state> <unknown>)
