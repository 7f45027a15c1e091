;;; The flight recorder, from Scheme.
(use-modules (sonde trace))
(define (spin n) (if (> n 0) (spin (- n 1)) 0))
(define (leave k) (k 'out))
(define (show value) (write value) (newline))

(show (with-trace (#:last 2) (spin 50) (display "inside\n") 'value))
;=> inside
;=> trace: ;; 50 earlier lines not shown
;=> trace: (spin 0)
;=> trace: 0
;=> value

(show (call/cc (lambda (k) (with-trace (#:last 1) (leave k)))))
;=> trace: ;; 1 earlier line not shown
;=> trace: |  ;; escape with out
;=> out

(show (guard (e (#t e)) (with-trace (#:last 2) (spin 0) (raise 'oops))))
;=> trace: ;; 1 earlier line not shown
;=> trace: 0
;=> trace: ;; raise oops
;=> oops

(show (trace->list (lambda () (spin 8)) #:last 3))
;=> ((skipped 0 7) (call 0 spin 1) (call 0 spin 0) (return 0 0))
(show (trace->list (lambda () (spin 0)) #:last 3))
;=> ((call 0 spin 0) (return 0 0))

(add-tracepoint! 'spin #:last 1)
(spin 1)
(show (remove-tracepoint! 'spin))
;=> trace: ;; 2 earlier lines not shown
;=> trace: 0
;=> #t

(let ((port (open-output-string)))
  (show (guard (e (#t (error-object-message e)))
          (with-trace (#:last 1 #:port port) (spin 1) (close-port port)))))
;=> "cannot write the trace: its port is closed"

(add-tracepoint! 'spin #:last 2)
(with-trace (#:last 1 #:only 'show) (show 'last) (spin 0) (exit 3))
;=> last
;=> trace: ;; 1 earlier line not shown
;=> trace: #<unspecified>
;=> trace: (spin 0)
;=> trace: 0
;status 3
