;;; Asyncs: thunks that run as soon as they are not blocked.

(define %async-blocks (make-parameter 0))
(define %marked-asyncs '())

(define (%run-asyncs)
  (when (and (= (%async-blocks) 0) (pair? %marked-asyncs))
    (let ((thunk (car %marked-asyncs)))
      (set! %marked-asyncs (cdr %marked-asyncs))
      (thunk)
      (%run-asyncs))))

(define (system-async-mark thunk)
  (%check-procedure 'system-async-mark 1 thunk)
  (unless (memq thunk %marked-asyncs)
    (set! %marked-asyncs (append %marked-asyncs (list thunk))))
  (%run-asyncs))

(define (call-with-blocked-asyncs thunk)
  (%check-procedure 'call-with-blocked-asyncs 1 thunk)
  (dynamic-wind noop
                (lambda () (parameterize ((%async-blocks (+ (%async-blocks) 1))) (thunk)))
                %run-asyncs))

(define (call-with-unblocked-asyncs thunk)
  (%check-procedure 'call-with-unblocked-asyncs 1 thunk)
  (when (= (%async-blocks) 0)
    (%fail 'call-with-unblocked-asyncs "asyncs are not blocked"))
  (parameterize ((%async-blocks (- (%async-blocks) 1)))
    (%run-asyncs)
    (thunk)))
