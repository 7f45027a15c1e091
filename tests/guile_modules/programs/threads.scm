(use-modules (ice-9 threads) (ice-9 futures) (ice-9 rdelim) (ice-9 binary-ports) (ice-9 q)
             (rnrs bytevectors) ((srfi srfi-18) #:prefix 18:))

(define-syntax-rule (show expression ...)
  (begin (write (list (catch #t (lambda () expression) (lambda (key . _) key)) ...))
         (newline)))

(define-syntax-rule (elsewhere body ...)
  (join-thread (call-with-new-thread
                (lambda () (catch #t (lambda () body ...) (lambda (key . _) key))))))

;;; Threads.

(define main (current-thread))
(show (thread? main) (thread? 1) (elsewhere (eq? main (current-thread))) (provided? 'threads)
      (and (memq main (all-threads)) #t) (thread-exited? main)
      (elsewhere (and (memq (current-thread) (all-threads)) #t))
      (join-thread (call-with-new-thread (lambda () (throw 'oops 1)) list))
      (call-with-values (lambda () (parallel 1 2 3)) list)
      (par-map 1+ (iota 10)) (n-par-map 3 - (iota 10))
      (touch (future (+ 1 (touch (future 2))))))

;;; Mutexes.

(define mutex (make-mutex))
(define recursive (make-recursive-mutex))
(show (unlock-mutex mutex) (lock-mutex mutex) (lock-mutex mutex) (mutex-level mutex)
      (eq? (mutex-owner mutex) main) (elsewhere (try-mutex mutex)) (elsewhere (unlock-mutex mutex))
      (elsewhere (lock-mutex mutex (gettimeofday))) (unlock-mutex mutex) (mutex-owner mutex)
      (lock-mutex recursive) (lock-mutex recursive) (mutex-level recursive)
      (unlock-mutex recursive) (mutex-locked? recursive)
      (let ((open (make-mutex 'allow-external-unlock)))
        (lock-mutex open)
        (list (try-mutex open) (elsewhere (unlock-mutex open)) (mutex-locked? open)))
      (make-mutex 'other) (lock-mutex 1) (lock-mutex mutex 'soon))

;;; Condition variables.

(define changed (make-condition-variable))
(define items (make-q))
(define (take)
  (with-mutex mutex
    (while (q-empty? items) (wait-condition-variable changed mutex))
    (deq! items)))
(define takers (map (lambda (i) (begin-thread (+ (take) (take)))) (iota 5)))
(for-each (lambda (item) (with-mutex mutex (enq! items item) (signal-condition-variable changed)))
          (iota 10))
(show (apply + (map join-thread takers))
      (with-mutex mutex (wait-condition-variable changed mutex (gettimeofday)))
      (wait-condition-variable changed mutex))

;;; Asyncs end waits, and cancelling unwinds.

(define (cancelled wait)
  (let* ((began #f)
         (unwound #f)
         (thread (begin-thread (dynamic-wind noop
                                             (lambda () (set! began #t) (while #t (wait)))
                                             (lambda () (set! unwound #t))))))
    (while (not began) (yield))
    (cancel-thread thread 'cancelled)
    (let ((result (join-thread thread)))
      (list result unwound))))
(define held (make-mutex))
(lock-mutex held)
(show (cancelled noop) (cancelled (lambda () (sleep 1000))) (cancelled take)
      (cancelled (lambda () (lock-mutex held))) (mutex-locked? mutex))

;;; Each thread has its own fluids, which start as its parent's were.

(define fluid (make-fluid 'default))
(define local (make-thread-local-fluid 'default))
(define parameter (make-parameter 1))
(fluid-set! local 'main)
(show (elsewhere (fluid-set! fluid 'theirs) (fluid-ref fluid)) (fluid-ref fluid)
      (with-fluids ((fluid 'bound))
        (list (elsewhere (let ((old (fluid-ref fluid))) (fluid-set! fluid 'theirs) old))
              (fluid-ref fluid)))
      (begin (fluid-set! fluid 'set) (elsewhere (fluid-ref fluid)))
      (parameterize ((parameter 2)) (elsewhere (elsewhere (parameter))))
      (elsewhere (fluid-ref local)) (with-fluids ((local 1)) (elsewhere (fluid-ref local)))
      (fluid-ref local)
      (with-output-to-string (lambda () (elsewhere (display "inherited")))))

(define state (with-fluids ((fluid 'captured) (local 'captured)) (current-dynamic-state)))
(define (in-state thunk) (with-dynamic-state state thunk))
(show (dynamic-state? state) (dynamic-state? 1)
      (in-state (lambda () (list (fluid-ref fluid) (fluid-ref local))))
      (parameterize ((parameter 3)) (in-state parameter))
      (in-state (lambda () (fluid-set! fluid 'changed) (fluid-set! local 'kept) (fluid-ref fluid)))
      (in-state (lambda () (fluid-ref fluid))) (fluid-ref fluid) (fluid-ref local)
      (let* ((old (set-current-dynamic-state state))
             (inside (fluid-ref fluid)))
        (set-current-dynamic-state old)
        (list inside (fluid-ref fluid))))

;;; A thread that waits for a pipe, at either end, stops no other.

(define (through-pipe send receive)
  (let* ((ends (pipe))
         (receiver (begin-thread (receive (car ends)))))
    (send (cdr ends))
    (close-port (cdr ends))
    (join-thread receiver)))
(define (in-pieces . pieces)
  (lambda (port)
    (for-each (lambda (piece) (usleep 1000) (display piece port) (force-output port)) pieces)))
(show (through-pipe (in-pieces "one li" "ne\nand") read-line)
      (through-pipe (in-pieces "(a \"b" " c\" 1" "2) x") (lambda (port) (let ((first (read port)))
                                                                        (list first (read port)))))
      (through-pipe (lambda (port) (put-bytevector port (make-bytevector 500000 7)))
                    (lambda (port) (bytevector-length (get-bytevector-all port))))
      (through-pipe (lambda (port) (setvbuf port 'none) (write (iota 30000) port))
                    (lambda (port) (apply + (read port)))))

;;; SRFI 18.

(define named (18:make-thread (lambda () (18:thread-name (18:current-thread))) 'worker))
(define failing (18:make-thread (lambda () (18:raise 'trouble))))
(define lock (18:make-mutex))
(show (18:thread-join! (18:thread-start! named))
      (with-exception-handler 18:uncaught-exception-reason
        (lambda () (18:thread-join! (18:thread-start! failing)))
        #:unwind? #t)
      (begin (18:thread-join! (18:thread-start! (18:make-thread (lambda () (18:mutex-lock! lock)))))
             (18:mutex-state lock)))
