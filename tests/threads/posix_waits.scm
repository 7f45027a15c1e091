;; A thread that waits in a POSIX call lets the others run: here only another can end each wait.
(use-modules (ice-9 threads) (ice-9 poll) (ice-9 popen) (ice-9 rdelim) (ice-9 binary-ports))

(chdir (getenv "TMPDIR"))

(define (show-once-released wait release)
  (let ((thread (call-with-new-thread wait)))
    (yield)
    (release)
    (write (join-thread thread))
    (newline)))

(define door (socket AF_UNIX SOCK_STREAM 0))
(bind door AF_UNIX "door")
(listen door 0)
(define (knock) (connect (socket AF_UNIX SOCK_STREAM 0) AF_UNIX "door"))
(define (let-in) (cdr (accept door)))

(show-once-released let-in knock)  ;=> #(1 #f)
(show-once-released (lambda () (list (knock) (knock))) (lambda () (let-in) (let-in)))  ;=> (#t #t)
(show-once-released (lambda () (map length (select (list door) '() '() 1000))) knock)  ;=> (1 0 0)
(let-in)
(let ((set (make-empty-poll-set)))
  (poll-set-add! set door POLLIN)
  (show-once-released (lambda () (poll set)) knock))  ;=> 1
(show-once-released (lambda () (select '() '() '() 0.001)) list)  ;=> (() () ())

(define ends (socketpair AF_UNIX SOCK_STREAM 0))
(define bytes (make-bytevector 600000 0))
(show-once-released (lambda () (recv! (car ends) bytes)) (lambda () (write 12 (cdr ends))))  ;=> 2
(show-once-released (lambda () (send (car ends) bytes))  ;=> 600000
                    (lambda () (get-bytevector-n (cdr ends) 600000)))

(define held (open-output-file "lock"))
(flock held LOCK_EX)
(show-once-released (lambda () (flock (open-input-file "lock") LOCK_SH) 'locked)  ;=> locked
                    (lambda () (flock held LOCK_UN)))

(define (show-when-child-reads wait)
  (let ((ends (pipe)))
    (show-once-released (lambda () (with-input-from-port (car ends) wait))
                        (lambda () (close-port (cdr ends))))))

(show-when-child-reads (lambda () (system* "cat")))  ;=> 0
(show-when-child-reads (lambda () (close-pipe (open-input-pipe "cat; exit 1"))))  ;=> 256

;; Starting a program does not wait for the reader of another thread's port.
(let ((ends (pipe)))
  (show-once-released (lambda () (put-bytevector (cdr ends) bytes) (close-port (cdr ends)))  ;=> #t
                      (lambda () (system* "true") (get-bytevector-all (car ends)))))

;; A handler runs in the thread that it was set for.
(define handled #f)
(define waiter
  (call-with-new-thread (lambda () (let wait () (or handled (begin (sleep 1) (wait)))))))
(sigaction SIGUSR1 (lambda (number) (set! handled (current-thread))) 0 waiter)
(kill (getpid) SIGUSR1)
(write (eq? (join-thread waiter) waiter))  ;=> #t
(newline)

;; A wait that only a handler can end is no deadlock.
(define lock (make-mutex))
(define rung (make-condition-variable))
(sigaction SIGALRM (lambda (number) (signal-condition-variable rung)))
(setitimer ITIMER_REAL 0 20000 0 20000)
(write (with-mutex lock (wait-condition-variable rung lock)))  ;=> #t
(newline)
(setitimer ITIMER_REAL 0 0 0 0)
(sigaction SIGALRM SIG_IGN)
