;;; What (ice-9 threads) and (ice-9 popen) take from libguile. A program has one thread, so mutexes
;;; work, and whatever needs a second thread or a pipe is an error.

(define-library (libguile scm_init_ice_9_threads)
  (export %call-with-new-thread all-threads current-thread thread? thread-exited? yield
          total-processor-count current-processor-count
          make-mutex make-recursive-mutex mutex? lock-mutex try-mutex unlock-mutex mutex-owner
          mutex-level mutex-locked?
          make-condition-variable condition-variable? wait-condition-variable
          signal-condition-variable broadcast-condition-variable)
  (begin
    ;;; The thread.

    (define-record-type thread (new-thread) thread?)

    (define only-thread (new-thread))
    (define (current-thread) only-thread)
    (define (all-threads) (list only-thread))
    (define (yield) #t)
    (define (total-processor-count) 1)
    (define (current-processor-count) 1)

    (define (thread-exited? thread)
      (%check 'thread-exited? 1 thread thread? "a thread")
      #f)

    (define (%call-with-new-thread thunk)
      (%fail 'call-with-new-thread "Sonde cannot start a thread"))

    ;;; Mutexes.

    (define-record-type mutex (new-mutex recursive? level) mutex?
      (recursive? recursive?)
      (level mutex-level set-level!))

    (define* (make-mutex #:optional kind) (new-mutex (eq? kind 'recursive) 0))
    (define (make-recursive-mutex) (make-mutex 'recursive))
    (define (mutex-locked? mutex) (> (mutex-level mutex) 0))
    (define (mutex-owner mutex) (and (mutex-locked? mutex) only-thread))

    (define* (lock-mutex mutex #:optional timeout)
      (when (and (mutex-locked? mutex) (not (recursive? mutex)))
        (%fail 'lock-mutex "this thread has locked the mutex already:" mutex))
      (set-level! mutex (+ (mutex-level mutex) 1))
      #t)

    (define (try-mutex mutex) (lock-mutex mutex 0))

    (define (unlock-mutex mutex)
      (unless (mutex-locked? mutex)
        (%fail 'unlock-mutex "the mutex is not locked:" mutex))
      (set-level! mutex (- (mutex-level mutex) 1))
      #t)

    ;;; Condition variables, on which no thread can be waiting.

    (define-record-type condition-variable (make-condition-variable) condition-variable?)

    (define (signal-condition-variable variable)
      (%check 'signal-condition-variable 1 variable condition-variable? "a condition variable")
      #t)

    (define broadcast-condition-variable signal-condition-variable)

    (define* (wait-condition-variable variable mutex #:optional timeout)
      (%fail 'wait-condition-variable "Sonde has no other thread that could signal" variable))))

(define-library (libguile scm_init_popen)
  (export pipe piped-process)
  (begin
    (define (pipe . arguments)
      (%fail 'open-pipe "Sonde cannot open a pipe to a program; `system*` can run one"))

    (define piped-process pipe)))
