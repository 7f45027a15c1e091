;;; What (ice-9 threads) takes from libguile. Nothing here is stopped half way, but where it waits;
;;; see vm/exec/thread/thread.h.

(define-library (libguile scm_init_ice_9_threads)
  (export %call-with-new-thread all-threads current-thread thread? thread-exited? yield
          total-processor-count current-processor-count
          make-mutex make-recursive-mutex mutex? lock-mutex unlock-mutex mutex-owner
          mutex-level mutex-locked?
          make-condition-variable condition-variable? wait-condition-variable
          signal-condition-variable broadcast-condition-variable)
  (begin
    ;;; Threads.

    (define (thread? object) (%thread? object))
    (define (current-thread) (%current-thread))
    (define (all-threads) (map %thread-of (%live-threads)))
    (define (yield) (%in-frame (%thread-yield)))
    (define (total-processor-count) (car (%processor-counts)))
    (define (current-processor-count) (cdr (%processor-counts)))

    (define (thread-exited? thread)
      (%check 'thread-exited? 1 thread thread? "a thread")
      (caddr (%thread-status (%thread-core thread))))

    ;; Guile's modules wrap the program's thunk, and SRFI 18's has a record with the thread's name.
    (define (name-for thunk)
      (let* ((record (%library-variable thunk 'thread))
             (type (and (record? record) (record-type-descriptor record)))
             (name (and type
                        (memq 'name (record-type-fields type))
                        ((record-accessor type 'name) record)))
             (inner (%library-variable thunk 'thunk)))
        (cond (name (string->symbol (object->string name display)))
              ((procedure? inner) (name-for inner))
              (else thunk))))

    ;; `,abort` and the heap limit end a thread before Guile's wrapper has given it a result.
    (define (release-joiners ended)
      (let ((results (module-ref (resolve-module '(ice-9 threads)) '%thread-results)))
        (set! (results ended) '(#f))
        (broadcast-condition-variable ended)))

    ;; As in Guile, the thread begins with its asyncs blocked.
    (define (%call-with-new-thread thunk)
      (%check-procedure '%call-with-new-thread 1 thunk)
      (let ((bindings (%inherited-bindings))
            (ended (%library-variable thunk 'cv)) ; What `join-thread` waits on.
            (returned? #f))
        (define (run)
          (%set-parameters! bindings)
          (dynamic-wind noop
                        (lambda () (with-continuation-barrier thunk) (set! returned? #t))
                        (lambda () (when (and ended (not returned?)) (release-joiners ended))))
          (usleep 0)) ; As any wait does, it sends on a trace's lines.
        (let ((core (%start-thread run (name-for thunk))))
          (%set-thread-blocks! (%thread-of core) 1)
          (when ended
            (%queue-owner (condition-queue ended) core))
          *unspecified*)))

    ;;; Waiting. These are what %queue-wait gives, besides 2 for an async.

    (define woken 0)
    (define timed-out 1)

    ;; A timeout is a time of day: seconds, or a pair of seconds and microseconds.
    (define (deadline-of who position timeout)
      (define (seconds time) (+ (car time) (/ (cdr time) 1000000)))
      (and timeout
           (let* ((goal (cond ((and (real? timeout) (not (nan? timeout))) timeout)
                              ((and (pair? timeout)
                                    (exact-integer? (car timeout))
                                    (exact-integer? (cdr timeout)))
                               (seconds timeout))
                              (else (%wrong-type who position timeout "a time"))))
                  (left (max 0 (min (- goal (seconds (gettimeofday))) 1000000000))))
             (min (+ (current-jiffy) (exact (ceiling (* left (jiffies-per-second)))))
                  most-positive-fixnum))))

    (define (printer-of kind number-of)
      (lambda (object port)
        (simple-format port "#<~A ~A>" kind (number-of object))))

    ;;; Mutexes. An unlocked one goes straight to the thread that has waited longest.

    ;; `depth` counts the locks of a recursive mutex after the first.
    (define-record-type mutex (new-mutex number kind queue depth) mutex?
      (number mutex-number)
      (kind mutex-kind)
      (queue mutex-queue)
      (depth mutex-depth set-depth!))

    (struct-set! mutex vtable-index-printer (printer-of 'mutex mutex-number))

    (define lent-mutex (record-accessor %thread 'lent))
    (define set-lent-mutex! (record-modifier %thread 'lent))

    (define* (make-mutex #:optional kind)
      (unless (memq kind '(#f recursive allow-external-unlock))
        (%fail 'make-mutex "expected recursive or allow-external-unlock as the kind, got" kind))
      (let ((queue (%make-queue #t (not (eq? kind 'allow-external-unlock)))))
        (new-mutex (%queue-number queue) kind queue 0)))

    (define (make-recursive-mutex) (make-mutex 'recursive))

    (define (holder who mutex)
      (%check who 1 mutex mutex? "a mutex")
      (%queue-owner (mutex-queue mutex)))

    (define (mutex-locked? mutex) (and (holder 'mutex-locked? mutex) #t))

    (define (mutex-owner mutex)
      (let ((core (holder 'mutex-owner mutex)))
        (and core (%thread-of core))))

    (define (mutex-level mutex)
      (if (holder 'mutex-level mutex) (+ (mutex-depth mutex) 1) 0))

    (define (%acquire queue deadline interruptible?)
      (if (%queue-owner queue)
          (let ((ending (%queue-wait queue deadline interruptible?)))
            (cond ((= ending woken) #t)
                  ((= ending timed-out) #f)
                  (else (%run-asyncs)
                        (%acquire queue deadline interruptible?))))
          (and (%queue-owner queue (%this-thread)) #t)))

    (define (release queue)
      (%queue-owner queue (%queue-wake queue)))

    (define* (lock-mutex mutex #:optional timeout)
      (cond ((or (not (eq? (holder 'lock-mutex mutex) (%this-thread)))
                 (eq? (mutex-kind mutex) 'allow-external-unlock))
             (%in-frame (%acquire (mutex-queue mutex) (deadline-of 'lock-mutex 2 timeout) #t)))
            ((eq? (mutex-kind mutex) 'recursive)
             (set-depth! mutex (+ (mutex-depth mutex) 1))
             #t)
            (else (%fail 'lock-mutex "this thread has locked the mutex already:" mutex))))

    (define (may-unlock? mutex)
      (let ((core (%queue-owner (mutex-queue mutex))))
        (or (eq? core (%this-thread))
            (and core (eq? (mutex-kind mutex) 'allow-external-unlock)))))

    (define (refuse-unlock who mutex)
      (%fail who
             (if (mutex-locked? mutex)
                 "another thread has locked the mutex:"
                 "the mutex is not locked:")
             mutex))

    ;; Ctrl-C or a deadlock takes a thread out of its wait on a condition variable without the
    ;; mutex. An error from `with-mutex` as it unwinds would then hide that cause.
    (define (unlock-mutex mutex)
      (%check 'unlock-mutex 1 mutex mutex? "a mutex")
      (cond ((not (may-unlock? mutex))
             (unless (eq? (lent-mutex (%current-thread)) mutex)
               (refuse-unlock 'unlock-mutex mutex))
             (set-lent-mutex! (%current-thread) #f))
            ((> (mutex-depth mutex) 0) (set-depth! mutex (- (mutex-depth mutex) 1)))
            (else (release (mutex-queue mutex))))
      #t)

    ;;; Condition variables.

    (define-record-type condition-variable (new-condition-variable number queue) condition-variable?
      (number condition-number)
      (queue condition-queue))

    (struct-set! condition-variable vtable-index-printer
                 (printer-of 'condition-variable condition-number))

    (define (make-condition-variable)
      (let ((queue (%make-queue #f #f)))
        (new-condition-variable (%queue-number queue) queue)))

    (define (checked-queue who variable)
      (%check who 1 variable condition-variable? "a condition variable")
      (condition-queue variable))

    (define (signal-condition-variable variable)
      (%queue-wake (checked-queue 'signal-condition-variable variable))
      #t)

    (define (broadcast-condition-variable variable)
      (let ((queue (checked-queue 'broadcast-condition-variable variable)))
        (let wake ()
          (or (not (%queue-wake queue)) (wake)))))

    ;; An async ends the wait as a signal would, and runs once the mutex is locked again.
    (define* (wait-condition-variable variable mutex #:optional timeout)
      (%check 'wait-condition-variable 2 mutex mutex? "a mutex")
      (let ((queue (checked-queue 'wait-condition-variable variable))
            (deadline (deadline-of 'wait-condition-variable 3 timeout))
            (depth (mutex-depth mutex)))
        (unless (may-unlock? mutex)
          (refuse-unlock 'wait-condition-variable mutex))
        (set-lent-mutex! (%current-thread) mutex)
        (set-depth! mutex 0)
        (release (mutex-queue mutex))
        (let ((ending (%queue-wait queue deadline #t)))
          (%acquire (mutex-queue mutex) #f #f)
          (set-depth! mutex depth)
          (set-lent-mutex! (%current-thread) #f)
          (unless (or (= ending woken) (= ending timed-out))
            (%run-asyncs))
          (not (= ending timed-out)))))))
