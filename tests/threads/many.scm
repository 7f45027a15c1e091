;; Neither many threads nor a deep recursion makes an operation slower.
;modes default
(use-modules (ice-9 threads))

;; `par-map` recurses as deep as its list is long, and makes a mutex at each level.
(display (apply + (par-map 1+ (iota 5000))))  ;=> 12502500
(newline)

;; A short sleep ends though thousands of later deadlines come and go around it.
(define gate (make-mutex))
(define changed (make-condition-variable))
(define base (+ (current-time) 100000))
(define (waiter offset)
  (with-mutex gate (wait-condition-variable changed gate (+ base offset)))
  'signalled)
(define waiters (map (lambda (i) (make-thread waiter (modulo (* i 7919) 3001))) (iota 3000)))
(do ((i 0 (+ i 1))) ((= i 10)) (yield))
(for-each (lambda (thread i) (when (odd? i) (cancel-thread thread 'cancelled))) waiters (iota 3000))
(display (usleep 1000))  ;=> 0
(newline)
(while (not (and-map thread-exited? waiters))
  (broadcast-condition-variable changed)
  (yield))
(display (length (filter (lambda (thread) (eq? (join-thread thread) 'signalled)) waiters)))
;=> 1500
(newline)
