;; Nothing before the module's header says that this file is Guile's.
(define-syntax-rule (define-guile-module name option ...)
  (cond-expand (guile-3 (define-module name option ...))))

(define-guile-module (dialects late) #:export (late-text))
(define late-text "\x41;")
