;;; (sonde profile): values, exact counts, and control that crosses the edge of a profile.
;;; At 1 Hz no sample is ever taken, so the output is exact.
(import (scheme base) (scheme write) (scheme process-context) (sonde profile))

(define (show . items) (write items) (newline))
(define (field name row) (cdr (assq name row)))
(define (fibo n) (if (< n 2) n (+ (fibo (- n 1)) (fibo (- n 2)))))
(define (counted thunk) (call-with-profile thunk #:hz 1 #:count-calls? #t #:report? #f))
(define (calls-of name profile) (field 'calls (car (profile-rows profile #:only name))))
(define (message-of thunk) (guard (e (#t (error-object-message e))) (thunk)))

(show (last-profile) (profile? 5))                           ;=> (#f #f)

(call-with-values (lambda () (counted (lambda () (values (fibo 5) 'more)))) show) ;=> (5 more)
(define first (last-profile))
(show (profile-rows first #:only fibo))
;=> ((((name . fibo) (source "library.scm" 7 1) (samples . 0) (cumulative . 0.0) (self . 0.0) (gc . 0.0) (calls . 15))))
(show (map car (profile-totals first)))
;=> ((samples lost total gc system clock hz delivered-hz truncated? mode elapsed title damage))

;; #:loop repeats, and an earlier profile stays as it was.
(show (with-profile (#:hz 1 #:loop 4 #:count-calls? #t #:report? #f) (fibo 5))) ;=> (5)
(show (calls-of 'fibo (last-profile)) (calls-of 'fibo first) (profile? first)) ;=> (60 15 #t)

;; An escape and a raise end the profile.
(show (call/cc (lambda (k) (counted (lambda () (fibo 2) (k 'out) (fibo 9))))) (fibo 3)) ;=> (out 2)
(show (calls-of 'fibo (last-profile)))                       ;=> (3)
(show (guard (e (#t e)) (counted (lambda () (fibo 3) (raise 'trouble))))) ;=> (trouble)
(show (calls-of 'fibo (last-profile)))                       ;=> (5)

;; A handler outside it can answer, and the profile goes on.
(show (with-exception-handler (lambda (n) (fibo n))
        (lambda () (counted (lambda () (+ (raise-continuable 2) (fibo 2))))))) ;=> (2)
(show (calls-of 'fibo (last-profile)))                       ;=> (6)

;; Re-entry runs the rest again, without the profiler.
(let ((again #f) (turns 0))
  (counted (lambda () (call/cc (lambda (k) (set! again k))) (fibo 2)))
  (set! turns (+ turns 1))
  (if (< turns 3) (again #f))
  (show turns (calls-of 'fibo (last-profile))))              ;=> (3 3)

(show (message-of (lambda () (counted (lambda () (counted list))))))
;=> ("a profile is already running")
(show (message-of (lambda () (profile-rows 5))))
;=> ("expected a profile as argument 1, got<*>)

(let ((port (open-output-string)))
  (call-with-profile list #:hz 1 #:port port)
  (display (get-output-string port)))
;=> The run was too short to sample; repeat it with #:loop N.

(let ((port (open-output-string)))
  (show (message-of (lambda () (with-profile (#:port port) (close-port port))))))
;=> ("the port for the profile is closed:")

(with-profile (#:hz 1) (exit 3))
;=> The run was too short to sample; repeat it with #:loop N.
;status 3
