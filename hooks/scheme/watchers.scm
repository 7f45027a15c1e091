;;; What Guile's (system vm ...) libraries share: the trace level, and following frames.
;;;
;;; A watcher is a thunk that attaches some hooks, and returns a thunk that detaches them.

;; `only` is a procedure, or #f for all of the user's.
(define (%event-watcher event handler only)
  (lambda ()
    (let ((hook (if only (attach-hook event handler #:only only) (attach-hook event handler))))
      (lambda () (detach-hook hook)))))

(define (%join-watchers . watchers)
  (lambda ()
    (let start ((watchers watchers) (stops '()))
      (if (null? watchers)
          (lambda () (for-each (lambda (stop) (stop)) stops))
          (start (cdr watchers) (cons ((car watchers)) stops))))))

;;; The trace level. Guile's hooks and traps fire only while it is above zero, so only then are
;;; their watchers running.

(define %trace-level (list 0))

;; Its tail is a list of (watcher . stop), oldest first, where `stop` is #f unless it is running.
(define %level-watchers (list 'watchers))

(define (%run-watcher! entry run?)
  (let ((stop (cdr entry)))
    (cond ((and run? (not stop)) (set-cdr! entry ((car entry))))
          ((and stop (not run?)) (set-cdr! entry #f) (stop)))))

(define (%vm:vm-trace-level)
  (car %trace-level))

(define (%vm:set-vm-trace-level! level)
  (let ((before (car %trace-level)))
    (unless (exact-integer? level)
      (%wrong-type 'set-vm-trace-level! 1 level "an exact integer"))
    (set-car! %trace-level level)
    (for-each (lambda (entry) (%run-watcher! entry (> level 0))) (cdr %level-watchers))
    before))

;; Returns a thunk that removes it again.
(define (%add-watcher! watcher)
  (let ((entry (cons watcher #f)))
    (%run-watcher! entry (> (car %trace-level) 0))
    (set-cdr! %level-watchers (append (cdr %level-watchers) (list entry)))
    (lambda ()
      (set-cdr! %level-watchers (delq entry (cdr %level-watchers)))
      (%run-watcher! entry #f))))

;; To Guile a trap is a procedure that turns it off, and returns one that turns it on again.
(define (%make-trap watcher)
  (define (turn-on)
    (define remove! (%add-watcher! watcher))
    (define (disable-trap . frame)
      (let ((remove-now! (or remove! (%fail 'disable-trap "the trap is disabled already"))))
        (set! remove! #f)
        (remove-now!)
        enable-trap))
    (define was-enabled? #f)
    (define (enable-trap . frame)
      (when was-enabled?
        (%fail 'enable-trap "the trap is enabled already"))
      (set! was-enabled? #t)
      (turn-on))
    disable-trap)
  (turn-on))

;;; Following frames. A hook sees only the returns of calls that began while it was attached, so a
;;; trap that is set on a frame that has begun relies on a follower that was there already.

;; Its tail has the stack of each follower that is running. A stack is a pair whose car lists its
;; calls, newest first.
(define %call-stacks (list 'stacks))

;; A call is a vector: its procedure, the follower's note on it, and the pairs of handlers that wait
;; for its return or its abort.
(define (%call-procedure call) (vector-ref call 0))
(define (%call-note call) (vector-ref call 1))
(define (%set-call-note! call note) (vector-set! call 1 note))

(define (%finish-call! call choose frame)
  (let ((waiting (vector-ref call 2)))
    (vector-set! call 2 '())
    (for-each (lambda (handlers) ((choose handlers) frame)) (reverse waiting))))

;; A watcher that tells `handler` of each `push-frame`, `apply`, `return` and `pop-frame`, with the
;; frame, the calls from that one down, and their number.
(define (%frame-follower only handler)
  (lambda ()
    (define stack (list '()))
    (define depth 0)
    (define running? #t)
    (define (on event action)
      (%event-watcher event (lambda (frame) (when running? (action frame))) only))
    (define (push frame)
      (set-car! stack (cons (vector (%frame-procedure frame) #f '()) (car stack)))
      (set! depth (+ depth 1))
      (handler 'push-frame frame (car stack) depth))
    (define (enter frame)
      (when (> depth 0)
        (vector-set! (caar stack) 0 (%frame-procedure frame))
        (handler 'apply frame (car stack) depth)))
    (define (return frame)
      (let ((calls (car stack)))
        (%finish-call! (car calls) car frame)
        (handler 'return frame calls depth)))
    (define (pop frame)
      (let ((calls (car stack)))
        (set-car! stack (cdr calls))
        (set! depth (- depth 1))
        (%finish-call! (car calls) cdr frame)
        (handler 'pop-frame frame calls (+ depth 1))))
    (define stop
      ((%join-watchers (on 'push-frame push) (on 'apply enter) (on 'return return)
                       (on 'pop-frame pop))))
    (set-cdr! %call-stacks (cons stack (cdr %call-stacks)))
    (lambda ()
      (set! running? #f)
      (set-cdr! %call-stacks (delq stack (cdr %call-stacks)))
      (stop))))

;; A watcher for the end of a handler's own frame, which some follower must be following.
(define (%finish-watcher who frame on-return on-abort)
  (define procedure (and (%frame-is-newest? frame) (%frame-procedure frame)))
  (define call
    (or (or-map (lambda (stack)
                  (and (pair? (car stack))
                       (eq? (%call-procedure (caar stack)) procedure)
                       (caar stack)))
                (cdr %call-stacks))
        (%fail who "only the frame that a trap on calls gave its handler can be seen to finish")))
  (define handlers (cons on-return on-abort))
  (lambda ()
    (vector-set! call 2 (cons handlers (vector-ref call 2)))
    (lambda () (vector-set! call 2 (delq handlers (vector-ref call 2))))))
