(use-modules (ice-9 threads) (ice-9 popen))

(define (show . values) (write values) (newline))
(define (fails? thunk) (catch #t (lambda () (thunk) #f) (lambda arguments #t)))

(define plain (make-mutex))
(define recursive (make-recursive-mutex))
(show (with-mutex plain
        (list (mutex-locked? plain) (eq? (mutex-owner plain) (current-thread))
              (fails? (lambda () (lock-mutex plain)))))
      (mutex-locked? plain) (fails? (lambda () (unlock-mutex plain))))
(show (with-mutex recursive (with-mutex recursive (mutex-level recursive))) (monitor 'inside))
