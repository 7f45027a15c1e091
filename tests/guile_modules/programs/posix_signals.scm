;; Handlers of signals, and what they do to the code that they interrupt.
(use-modules (posix_show) (ice-9 rdelim))

(define seen '())
(define (note number) (set! seen (cons number seen)))
(define (spin-until-noted)
  (if (null? seen) (spin-until-noted) (let ((all seen)) (set! seen '()) all)))
(define (soon) (setitimer ITIMER_REAL 0 0 0 1000))
(define (often) (setitimer ITIMER_REAL 0 5000 0 5000))
(define (never) (setitimer ITIMER_REAL 0 0 0 0))

(show (car (sigaction SIGUSR1 note)) (eq? (car (sigaction SIGUSR1)) note)
      (begin (kill (getpid) SIGUSR1) (spin-until-noted)) (begin (raise SIGUSR1) (spin-until-noted))
      (eq? (car (sigaction SIGUSR1 SIG_IGN)) note) (raise SIGUSR1) (car (sigaction SIGUSR1 SIG_DFL))
      (sigaction SIGKILL note) (sigaction 99 note) (sigaction SIGINT 51) (sigaction SIGINT "x")
      (list SIG_DFL SIG_IGN SIGRTMIN SIGRTMAX) (alarm 1000) (> (alarm 0) 0) (getitimer ITIMER_REAL))

;; The signals that Sonde sends to itself are the program's too.
(for-each (lambda (number)
            (sigaction number note)
            (kill (getpid) number)
            (show (equal? (spin-until-noted) (list number))))
          (list SIGURG SIGPROF SIGVTALRM SIGINT SIGTERM (- SIGRTMAX 1)))

;; A handler may leave a loop or a wait by a throw.
(define (interrupted thunk)
  (sigaction SIGALRM (lambda (number) (throw 'late number)))
  (catch 'late (lambda () (soon) (thunk)) (lambda (key number) (= number SIGALRM))))

(define ends (pipe))
(show (interrupted (lambda () (let spin () (spin))))
      (interrupted (lambda () (let nap () (sleep 1000) (nap)))))

;; One that returns ends a sleep, a pause and a select, but not a read.
(sigaction SIGALRM note)
(often)
(show (> (sleep 1000) 900) (> (usleep 1000000000) 0)
      (select (list (car ends)) '() '()))
(never)

;; Blocked asyncs hold a handler back.
(sigaction SIGALRM SIG_IGN)
(sigaction SIGUSR2 (lambda (number) (set! seen '(second))))
(show (call-with-blocked-asyncs (lambda () (raise SIGUSR2) (usleep 20000) (memq 'second seen)))
      (let wait () (or (memq 'second seen) (wait))))

(sigaction SIGPIPE SIG_IGN)
(close-port (car ends))
(show (begin (display "x" (cdr ends)) (force-output (cdr ends))))
(restore-signals)
(show (car (sigaction SIGUSR2)))
