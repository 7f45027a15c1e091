;;; What a port that does not block calls when it has to wait; see vm/io/port_waiter.h.

;; `events` has "r" or "w" or both. It gives 1 if the port is ready in time, and otherwise 0.
(define %ports:port-poll
  (lambda* (port events #:optional (milliseconds -1))
    (let* ((wanted (lambda (char) (if (string-index events char) (list port) '())))
           (ready (select (wanted #\r) (wanted #\w) '()
                          (and (>= milliseconds 0) (/ milliseconds 1000.)))))
      (if (and-map null? ready) 0 1))))

;; A port that has read half of a line counts as ready to `select`, but its descriptor does not.
(define (%await-readable port) (%ports:port-poll (fileno port) "r"))
(define (%await-writable port) (%ports:port-poll (fileno port) "w"))

(define %ports:current-read-waiter (make-parameter %await-readable))
(define %ports:current-write-waiter (make-parameter %await-writable))

(define (%wait-then-apply port reads? built-in arguments)
  ((if reads? (%ports:current-read-waiter) (%ports:current-write-waiter)) port)
  (apply built-in arguments))

(define (%waiting:accept socket . flags)
  (or (apply accept socket flags)
      (%wait-then-apply socket #t %waiting:accept (cons socket flags))))

(define (%waiting:connect socket . address)
  (unless (apply connect socket address)
    ((%ports:current-write-waiter) socket)
    (let ((code (getsockopt socket SOL_SOCKET SO_ERROR)))
      (unless (= code 0)
        (scm-error 'system-error "connect" "~A" (list (strerror code)) (list code))))))

(define (%set-suspendable! on?)
  (%current-thread)
  (%install-waiters! on?)
  (module-set! the-root-module 'accept (if on? %waiting:accept accept))
  (module-set! the-root-module 'connect (if on? %waiting:connect connect)))
