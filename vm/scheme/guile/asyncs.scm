;;; Threads as programs know them, and their asyncs: thunks that a thread runs between two steps of
;;; its own code, unless it has blocked them. The rest of (ice-9 threads) is in threads.sld.

;; `core` is the scheduler's thread. `lent` is a mutex that it gave up for a condition variable.
(define %thread
  (make-record-type 'thread '(core asyncs blocks lent)
                    (lambda (thread port)
                      (let ((status (%thread-status (struct-ref thread 0))))
                        (simple-format port "#<thread ~A ~A>" (car status) (cadr status))))))

(define %make-thread (%record-constructor %thread 'current-thread '(core asyncs blocks lent)))
(define %thread? (%record-predicate %thread 'thread?))
(define %thread-core (record-accessor %thread 'core))
(define %thread-asyncs (record-accessor %thread 'asyncs))
(define %thread-blocks (record-accessor %thread 'blocks))
(define %set-thread-asyncs! (record-modifier %thread 'asyncs))
(define %set-thread-blocks! (record-modifier %thread 'blocks))

(define (%thread-of core)
  (or (%thread-data core) (%thread-data core (%make-thread core '() 0 #f))))

(define (%current-thread)
  (%thread-of (%this-thread)))

;; Tells the scheduler whether a thread has asyncs to run, and says whether this one is to run any.
(define (%update-alert thread)
  (%thread-alert (%thread-core thread)
                 (and (pair? (%thread-asyncs thread)) (= (%thread-blocks thread) 0))))

(define (%run-asyncs)
  (let ((thread (%current-thread)))
    (when (%update-alert thread)
      (let ((thunk (car (%thread-asyncs thread))))
        (%set-thread-asyncs! thread (cdr (%thread-asyncs thread)))
        (%update-alert thread)
        (thunk)
        (%run-asyncs)))))

(define (system-async-mark thunk . optionals)
  (%check-procedure 'system-async-mark 1 thunk)
  (%let-optionals 'system-async-mark 2 optionals ((thread (%current-thread)))
    (%check 'system-async-mark 2 thread %thread? "a thread")
    (unless (memq thunk (%thread-asyncs thread))
      (%set-thread-asyncs! thread (append (%thread-asyncs thread) (list thunk))))
    (%update-alert thread)
    (%run-asyncs)))

(define (%add-async-blocks! count)
  (let ((thread (%current-thread)))
    (%set-thread-blocks! thread (+ (%thread-blocks thread) count))
    (%run-asyncs)))

(define (call-with-blocked-asyncs thunk)
  (%check-procedure 'call-with-blocked-asyncs 1 thunk)
  (dynamic-wind (lambda () (%add-async-blocks! 1)) thunk (lambda () (%add-async-blocks! -1))))

;; The asyncs that were waiting run inside the extent, so that a jump from one blocks them again.
(define (call-with-unblocked-asyncs thunk)
  (%check-procedure 'call-with-unblocked-asyncs 1 thunk)
  (when (= (%thread-blocks (%current-thread)) 0)
    (%fail 'call-with-unblocked-asyncs "asyncs are not blocked"))
  (dynamic-wind (lambda ()
                  (let ((thread (%current-thread)))
                    (%set-thread-blocks! thread (- (%thread-blocks thread) 1))
                    (%update-alert thread)))
                (lambda ()
                  (%run-asyncs)
                  (thunk))
                (lambda () (%add-async-blocks! 1))))
