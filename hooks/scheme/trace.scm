;;; The Scheme half of (sonde trace); the rest is in hooks/bindings/trace.c.

;; The trace runs while control is inside the thunk, however it comes and goes. An escape runs
;; the `after` thunk before it jumps, so the trace stays just long enough to show it.
(define (%run-traced trace thunk)
  (%values-then (dynamic-wind (lambda () (%trace-start trace))
                              thunk
                              (lambda () (%trace-leave trace)))
    (%trace-stop trace)))

(define (%gather-trace trace thunk)
  (%run-traced trace thunk)
  (reverse (%trace-lines trace)))

;; What the REPL binds for one of a summary's slowest calls.
(define (%call-again procedure arguments)
  (case-lambda
    (() (apply procedure arguments))
    ((receiver) (apply receiver arguments))))

(define-syntax with-trace
  (syntax-rules ()
    ((_ (option ...) body1 body ...)
     (%in-frame (call-with-trace (lambda () body1 body ...) option ...)))))
