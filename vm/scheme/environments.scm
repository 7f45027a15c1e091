;;; The environments of R5RS.

(define (%check-report-version who version)
  (unless (eqv? version 5)
    (%wrong-type who 1 version "the version 5")))

(define (scheme-report-environment version)
  (%check-report-version 'scheme-report-environment version)
  (environment '(scheme r5rs)))

(define (null-environment version)
  (%check-report-version 'null-environment version)
  (environment '(only (scheme r5rs)
                      ... => _ and begin case cond define define-syntax delay do else if lambda
                      let let* let-syntax letrec letrec-syntax or quasiquote quote set!
                      syntax-rules unquote unquote-splicing)))

;; See vm/front/module/current.h.
(define (%take-tasks-in module tasks)
  (parameterize (((%module-parameter) module))
    (%take-tasks tasks (if #f #f))))

;; See vm/front/module/loading.h.
(define (%take-file-tasks module reader tasks)
  (parameterize (((%loading-parameter) #f)
                 ((%reader-parameter) reader)
                 ((%module-parameter) module))
    (%take-tasks tasks (if #f #f))))
