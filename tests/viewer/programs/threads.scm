;; Two threads whose calls overlap.
(use-modules (ice-9 threads))

(define inside 0)

(define (inner name)
  (set! inside (+ inside 1))
  (while (< inside 2) (yield))
  (usleep 30000)
  name)

(define (outer name) (list (inner name)))
(define (other) (outer 'theirs) #t)

(define thread (call-with-new-thread other))
(outer 'mine)
(join-thread thread)
