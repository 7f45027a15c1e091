;; A module that exports all that it defines, before or after it says so.
(define-module (open_module))
(define earlier 'earlier)
(module-export-all! (current-module))
(define (later) 'later)
(define-syntax-rule (later-macro) 'macro)
