;;; Two procedures share line 11, and most of its cost is in `map`. The `map` of line 14 takes three
;;; lists, and has units of its own.
(define (for-a-while milliseconds thunk)
  (let ((end (+ (get-internal-run-time) (* milliseconds (/ internal-time-units-per-second 1000)))))
    (do () ((> (get-internal-run-time) end))
      (thunk))))

(define items (iota 5000))
(define keep #f)
(define (triple)
  (set! keep (map (lambda (x) (vector x x x)) items)))

(define (add-up)
  (set! keep (map + items items items)))

(for-a-while 200 triple)
(for-a-while 100 add-up)
