;;; The program's signal handlers; the rest is in vm/builtins/guile/posix/signals.c.

(define SIG_DFL 0)
(define SIG_IGN 1)
(define SIGRTMIN (car (%realtime-signals)))
(define SIGRTMAX (cdr (%realtime-signals)))

;; What `sigaction` was last given for a signal. The thunk calls the handler, and is always the same
;; one, so that a signal that comes again while asyncs are blocked is handled once.
(define-syntax %signal-action
  (syntax-rules ()
    ((_ action #:handler) (vector-ref action 0))
    ((_ action #:flags) (vector-ref action 1))
    ((_ action #:thunk) (vector-ref action 2))
    ((_ action #:thread) (vector-ref action 3))))

(define %signal-actions (make-vector NSIG #f))

(define (%mark-signal-handler number)
  (when (eq? (%signal-disposition number) 'catch)
    (let ((action (vector-ref %signal-actions number)))
      (system-async-mark (%signal-action action #:thunk) (%signal-action action #:thread)))))

(define (%handler-and-flags number)
  (let* ((action (vector-ref %signal-actions number))
         (flags (if action (%signal-action action #:flags) 0)))
    (case (%signal-disposition number)
      ((catch) (cons (%signal-action action #:handler) flags))
      ((ignore) (cons SIG_IGN flags))
      (else (cons SIG_DFL flags)))))

(define (%disposition-for handler)
  (cond ((procedure? handler) 'catch)
        ((exact-integer? handler)
         (if (= (%in-range 'sigaction 2 handler SIG_DFL SIG_IGN) SIG_IGN) 'ignore 'default))
        (handler (%wrong-type 'sigaction 2 handler "a procedure, SIG_DFL, SIG_IGN or #f"))
        (else #f)))

(define (sigaction number . optionals)
  (%in-range 'sigaction 1 number 0 (- NSIG 1))
  (let ((old (%handler-and-flags number)))
    (%let-optionals 'sigaction 2 optionals ((handler #f) (flags 0) (thread (%current-thread)))
      (unless (null? optionals)
        (let ((disposition (%disposition-for handler)))
          (%check 'sigaction 3 flags exact-integer? "an exact integer")
          (%check 'sigaction 4 thread %thread? "a thread")
          ;; The table has a handler for as long as the signal is caught.
          (unless (eq? disposition 'catch)
            (%signals:sigaction number disposition flags))
          (vector-set! %signal-actions number
                       (vector handler flags (lambda () (handler number)) thread))
          (when (eq? disposition 'catch)
            (%signals:sigaction number disposition flags)))))
    old))

;; Guile's `raise` sends a signal, and R7RS's raises any object. Scripts mix the two dialects, so an
;; integer is a signal only if `sigaction` has been given it, or no handler could take it.
(define (%guile:raise object)
  (if (and (exact-integer? object)
           (< 0 object NSIG)
           (or (vector-ref %signal-actions object) (null? (%handlers))))
      (kill (getpid) object)
      (raise object)))
