(use-modules (system vm vm) (system vm frame) (system vm traps) (system vm trap-state))
(load "files/subjects.scm")

;; A trap turns itself off, and gives what turns it on again.
(define disable (trap-at-procedure-call fact (say 'call)))
(fact 1)
(tracing (fact 1))  ;=> (call fact)(call fact)
(define enable (disable))
(tracing (display (fact 1)))  ;=> 1
(message-of disable)  ;=> the trap is disabled already
(with-trap (enable) (fact 0))  ;=> (call fact)
(with-trap (trap-at-procedure-call car (say 'call)) (car '(1)))  ;=> (call car)
(with-trap (trap-at-procedure-call fact (say 'call)
                                   #:our-frame? (lambda (frame) (equal? (frame-arguments frame) '(0))))
  (spin 1))  ;=> (call spin)(call id)

(with-trap (trap-in-procedure fact (say 'in) (say 'out)) (fact 1))
;=> (in fact)(out fact)(in fact)(out fact)(in fact)(out fact)
(with-trap (trap-in-procedure spin (say 'in) (say 'out)) (spin 1))
;=> (in spin)(out spin)(in spin)(out id)
(with-trap (trap-calls-to-procedure fact (say 'call) (say 'back)) (fact 1))
;=> (call fact 0)(call fact 1)(back fact 1)(back fact 0)
(with-trap (trap-calls-to-procedure spin (say 'call) (say 'back)) (spin 1))
;=> (call spin 0)(call spin 1)(back spin 1)(back spin 0)
(with-trap (trap-calls-in-dynamic-extent fact (say 'call) (say 'back)) (id 1) (fact 2))
;=> (call fact 1)(call fact 2)(back fact 2)(back fact 1)(back fact 1)
(with-trap (trap-calls-in-dynamic-extent spin (say 'call) (say 'back)) (spin 1))
;=> (call spin 1)(call id 1)(back id 1)
(with-trap (trap-in-dynamic-extent fact (say 'in) (say 'out) (say 'abort)) (fact 2))
;=> (in fact)(out fact)
(with-trap (trap-in-dynamic-extent leave (say 'in) (say 'out) (say 'abort)) (call/cc leave))
;=> (in leave)(abort leave)

(with-trap (trap-instructions-in-procedure id (say 'next) (say 'out)) (scaled 1))
;=> (next id)(out id)
(define names '())
(define (note-name frame)
  (unless (memq (frame-procedure-name frame) names)
    (set! names (cons (frame-procedure-name frame) names))))
(with-trap (trap-instructions-in-dynamic-extent scaled note-name) (fact 1) (scaled 1) (write names))
;=> (id scaled)
(with-trap (trap-matching-instructions (lambda (frame) (eq? (frame-procedure-name frame) 'id))
                                       (say 'match))
  (spin 1))  ;=> (match id)
(with-trap (trap-at-source-location "subjects.scm" 5 (lambda (frame) (write (frame-arguments frame))))
  (fact 2))  ;=> (2)(1)

(define (await-finish frame)
  (trap-frame-finish frame (lambda (frame) (write (frame-return-values frame))) (say 'abort)))
(with-trap (trap-at-procedure-call fact await-finish) (fact 3))  ;=> (1)(1)(2)(6)
(with-trap (trap-at-procedure-call leave await-finish) (call/cc leave))  ;=> (abort leave)

;; What cannot be had.
(message-of (lambda () (trap-at-source-location "subjects.scm" 11 id)))  ;=> no code is loaded<*>
(message-of (lambda () (trap-at-procedure-ip-in-range id '() id)))  ;=> instructions have no <*>
(message-of (lambda () (trap-in-procedure id id id #:current-frame 1)))  ;=> #:current-frame <*>
(message-of (lambda () (trap-at-procedure-call 'id id)))  ;=> expected a procedure as argument 1<*>
(define too-far (trap-at-procedure-call id (lambda (frame) (await-finish (frame-previous frame)))))
(set-vm-trace-level! 1)
(message-of (lambda () (scaled 1)))  ;=> only the frame that a trap on calls gave<*>
(set-vm-trace-level! 0)
(too-far)

;; A handler that raises, escapes or disables its own trap leaves the others working.
(define witness (trap-calls-to-procedure fact (say 'call) (say 'back)))
(with-trap (trap-at-procedure-call fact (lambda (frame) (raise 'trouble)))
  (write (guard (error (#t error)) (fact 5))))  ;=> (call fact 0)trouble
(define escape #f)
(with-trap (trap-calls-to-procedure fact list (lambda (frame depth) (escape 'gone)))
  (write (call/cc (lambda (k) (set! escape k) (fact 1)))))
;=> (call fact 0)(call fact 1)(back fact 1)gone
(define once (trap-in-dynamic-extent fact (lambda (frame) (display "once") (once)) id id))
(tracing (fact 1) (fact 0))
;=> (call fact 0)once(call fact 1)(back fact 1)(back fact 0)(call fact 0)(back fact 0)
(witness)

;; The table of traps.
(write (list (add-trap-at-procedure-call! fact)
             (add-trace-at-procedure-call! id)
             (add-trap-at-source-location! "subjects.scm" 9)
             (add-trap! (trap-at-procedure-call spin (say 'custom)) "mine")))
(write (list (list-traps) (trap-name 3) (trap-enabled? 3) (trap-name 9) (trap-enabled? 9)))
(newline)  ;=> (0 1 2 3)((0 1 2 3) "mine" #t #f #f)
(with-default-trap-handler (say 'stop) (lambda () (fact 0) (newline) (id 1) (delete-trap! 1)))
;=> (stop fact 0 "<*>fact<*>")
;=> trace: (id 1)
;=> trace: 1
(with-default-trap-handler (say 'stop) (lambda () (spin 0) (scaled 1)))
(newline)  ;=> (custom spin)(stop scaled 2 "<*>subjects.scm:9")
(disable-trap! 3)
(with-default-trap-handler (say 'stop) (lambda () (spin 0) (enable-trap! 3) (spin 1)))
(with-default-trap-handler #f (lambda () (fact 0) (spin 0)))
(write (list (fact 3) (vm-trace-level)))
(newline)  ;=> (custom spin)(custom spin)(6 0)

(install-trap-handler!
 (lambda (frame number name)
   (add-ephemeral-trap-at-frame-finish! frame (lambda (frame) (write (frame-return-values frame))))))
(fact 2)
(newline)  ;=> (1)(1)(2)
(delete-trap! 0)
(fact 2)

(define (step-from frame)
  (write (cadr (string-split (frame-source frame) #\:)))
  (when (eq? (frame-procedure-name frame) 'scaled)
    (add-ephemeral-stepping-trap! frame step-from #:into? #f)))
(install-trap-handler! (lambda (frame number name) (step-from frame)))
(define (outer) (list (scaled 1)))
(outer)
(newline)  ;=> "9""10""10""<*>"
