;; What ends one thread, or leaves it alone in a process, and what that does to the others.
(use-modules (ice-9 threads) (ice-9 rdelim) (system foreign) (rnrs bytevectors))

(define (show . items) (write items) (newline))

;; Only the thread that forks lives on in the child, which ends when that does.
(define sleeper (begin-thread (sleep 100000)))
(define (in-child thunk)
  (define (fork-and-wait)
    (do ((i 0 (+ i 1))) ((= i 300)) (yield)) ; Until the main thread holds no mutex of this one's.
    (let ((child (primitive-fork)))
      (if (= child 0) (thunk) (status:exit-val (cdr (waitpid child))))))
  (join-thread (call-with-new-thread fork-and-wait)))
(show (in-child (lambda () (primitive-exit (+ 10 (length (all-threads))))))
      (in-child (lambda () (primitive-exit (join-thread (begin-thread 7)))))
      (in-child noop))
;=> (11 7 0)

;; Closing a port ends another thread's wait for it.
(define ends (pipe))
(define reader (begin-thread (catch #t (lambda () (read-line (car ends))) (const 'closed))))
(yield)
(close-port (car ends))
(show (join-thread reader))  ;=> (closed)

;; A signal's handler wakes a main thread that nothing else would.
(define mutex (make-mutex))
(define changed (make-condition-variable))
(define signalled? #f)
(sigaction SIGUSR1 (lambda (number) (set! signalled? #t)))
(begin-thread (usleep 1000) (kill (getpid) SIGUSR1))
(with-mutex mutex (while (not signalled?) (wait-condition-variable changed mutex)))
(sigaction SIGUSR1 SIG_DFL)
(show signalled?)  ;=> (#t)

;; Two threads wait inside callbacks from C. The main one is let go first, though it came first, and
;; so its frames in C lie beneath the other's.
(define bsearch (pointer->procedure '* (dynamic-func "bsearch" (dynamic-link))
                                    (list '* '* size_t size_t '*)))
(define (inside-c thunk)
  (let ((byte (bytevector->pointer (make-bytevector 1 0))))
    (bsearch byte byte 1 1 (procedure->pointer int (lambda (a b) (thunk) 0) '(* *)))))
(define order '())
(define (after event) (while (not (memq event order)) (usleep 100)))
(define (note! event) (set! order (cons event order)))
(define upper
  (begin-thread (after 'main-inside)
                (inside-c (lambda () (note! 'upper-inside) (after 'main-leaving) (yield)))
                'left))
(inside-c (lambda () (note! 'main-inside) (after 'upper-inside) (note! 'main-leaving)))
(show (join-thread upper) (reverse order))  ;=> (left (main-inside upper-inside main-leaving))

;; Any thread can end the process.
(begin-thread (primitive-exit 5))
(join-thread sleeper)
;status 5
