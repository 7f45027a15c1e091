;;; Guile's interface to its compiler. Sonde has a compiler of its own, so all that can be asked for
;;; is the value of Scheme code.

(define-library (system base compile)
  (export compile compile-and-load read-and-compile compile-file compiled-file-name decompile
          compute-compiler default-optimization-level default-warning-level)
  (begin
    (define (refuse who)
      (%fail who "Sonde does not have Guile's compiler, and cannot make or read .go files"))

    (define (check-languages who from to)
      (unless (and (eq? from 'scheme) (eq? to 'value))
        (refuse who)))

    (define default-optimization-level (make-parameter 2))
    (define default-warning-level (make-parameter 1))

    (define* (compile form #:key (from 'scheme) (to 'value) (env (make-fresh-user-module))
                      optimization-level warning-level opts)
      (check-languages 'compile from to)
      (eval form env))

    (define* (read-and-compile port #:key (from 'scheme) (to 'bytecode)
                               (env (make-fresh-user-module)) optimization-level warning-level opts)
      (check-languages 'read-and-compile from to)
      (%evaluate-port port env))

    (define* (compile-and-load file #:key (from 'scheme) (to 'value) (env (current-module))
                               optimization-level warning-level opts canonicalization)
      (check-languages 'compile-and-load from to)
      (load (canonicalize-path file) env))

    (define (compile-file . arguments) (refuse 'compile-file))
    (define (compiled-file-name file) (refuse 'compiled-file-name))
    (define (compute-compiler . arguments) (refuse 'compute-compiler))
    (define (decompile . arguments) (refuse 'decompile))))
