;;; Threads that wait, and threads that take turns. See bench/driver/threads.py.
(use-modules (ice-9 threads))

(define mutex (make-mutex))
(define changed (make-condition-variable))

(define (wait-for-good)
  (with-mutex mutex
    (let wait ()
      (wait-condition-variable changed mutex)
      (wait))))

;; Says how many threads there are once all have begun, and lasts until the input ends.
(define (waiting count)
  (do ((i 0 (+ i 1))) ((= i count))
    (call-with-new-thread (if (even? i) wait-for-good (lambda () (sleep 3600)))))
  (display (- (length (all-threads)) 1))
  (newline)
  (force-output)
  (read-char))

;; Prints the nanoseconds that it takes to hand a turn to another thread by a condition variable.
(define (handing count)
  (define turn 0)
  (define (play parity)
    (with-mutex mutex
      (while (< turn count)
        (if (= (modulo turn 2) parity)
            (begin (set! turn (+ turn 1))
                   (signal-condition-variable changed))
            (wait-condition-variable changed mutex)))))
  (let* ((began (get-internal-real-time))
         (other (make-thread play 1)))
    (play 0)
    (join-thread other)
    (display (/ (- (get-internal-real-time) began) 1.0 count))))

((if (equal? (cadr (command-line)) "waiting") waiting handing)
 (string->number (caddr (command-line))))
