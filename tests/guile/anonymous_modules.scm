;; A module whose name was made up is freed like any other, as each of a sandbox's must be.
(define (named-count) (hash-count (const #t) (module-submodules (resolve-module '()))))
(define kept (make-module))
(define name (module-name kept))
(define before (named-count))
(do ((i 0 (+ i 1))) ((= i 50)) (module-name (make-module)))
(gc)
(write (list (< (named-count) (+ before 5)) (eq? kept (resolve-module name)))) ;=> (#t #t)
(newline)
