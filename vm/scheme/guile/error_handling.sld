;;; Guile's module of this name opens Guile's REPL at an error, and so needs Guile's compiler. Here
;;; the strategy `debug` is the same as `backtrace`, and traps keep the handler that they have.

(define-library (system repl error-handling)
  (export call-with-error-handling with-error-handling)
  (begin
    (define (report port key arguments)
      (print-exception port #f key arguments)
      (force-output port))

    ;; Each of these two gives a procedure of a key and its arguments.

    (define (before-unwinding strategy port)
      (case strategy
        ((debug backtrace)
         (lambda (key arguments)
           (let ((stack (make-stack #t 3))) ; Without this handler and what calls it.
             (when stack
               (display-backtrace stack port)))
           (report port key arguments)))
        ((report) (lambda (key arguments) (report port key arguments)))
        ((pass) noop)
        (else (%check 'call-with-error-handling 0 strategy procedure? "a strategy for #:on-error")
              (lambda (key arguments) (apply strategy key arguments)))))

    (define (after-unwinding strategy port report-keys)
      (if (memq strategy '(catch report))
          (lambda (key arguments)
            (when (or (eq? strategy 'report) (memq key report-keys))
              (report port key arguments)))
          (begin
            (%check 'call-with-error-handling 0 strategy procedure? "a strategy for #:post-error")
            (lambda (key arguments) (apply strategy key arguments)))))

    (define* (call-with-error-handling thunk #:key (on-error 'debug) (post-error 'catch)
                                       (pass-keys '(quit)) (trap-handler 'debug)
                                       (report-keys '(stack-overflow out-of-memory)))
      (let ((before (before-unwinding on-error (current-error-port)))
            (after (after-unwinding post-error (current-error-port) report-keys)))
        (catch #t
          thunk
          (lambda (key . arguments)
            (if (memq key pass-keys) (apply throw key arguments) (after key arguments)))
          (lambda (key . arguments)
            (unless (memq key pass-keys)
              (before key arguments))))))

    (define-syntax-rule (with-error-handling form)
      (call-with-error-handling (lambda () form)))))
