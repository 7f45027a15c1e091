;; In Guile's dialect, `raise` of a number is an exception unless the program means the signal.
(use-modules (ice-9 match))
(write (guard (e (#t (list 'caught e))) (raise SIGUSR1))) ;=> (caught 10)
(newline)
(define received #f)
(sigaction SIGUSR1 (lambda (number) (set! received number)))
(write (guard (e (#t (list 'caught e)))
         (raise SIGUSR1)
         (let wait () (or received (wait)))))
;=> 10
(newline)
