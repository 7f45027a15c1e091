;; However many modules are imported, the later of two wins, and names exported late arrive.
(define (module i) (list 'many (string->symbol (string-append "m" (number->string i)))))
(define (in-module i form) (eval form (resolve-module (module i))))
(define (show . values) (write values) (newline))

(do ((i 0 (+ i 1))) ((= i 40))
  (eval `(define-library ,(module i) (export which) (import (guile)) (begin (define which ,i)))
        (current-module))
  (eval `(import ,(module i)) (current-module)))
(show which) ;=> (39)

(define (use-late) (list late first-only))
(in-module 30 '(begin (define late 30) (export late)))
(in-module 20 '(begin (define late 20) (export late)))
(in-module 0 '(begin (define first-only 0) (export first-only)))
(show (use-late)) ;=> ((30 0))

;; An interface sees them too, though nothing has imported its module.
(define-library (many alone) (export) (import (guile)))
(define interface (resolve-interface '(many alone)))
(module-use! interface (resolve-interface '(guile)))
(define use-later (eval '(lambda () later) interface))
(eval '(begin (define later 'arrived) (export later)) (resolve-module '(many alone)))
(show (use-later)) ;=> (arrived)
