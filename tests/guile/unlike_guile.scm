;; Outside a module, Sonde does not pass for Guile. `load` adds an extension.
(define (show . values) (write values) (newline))
(show (cond-expand (guile 'guile) (else 'other))) ;=> (other)
(load "loading/outer") ;=> (beside)
