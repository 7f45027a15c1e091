;; A module whose loading outlasts several time slices.
(define-module (slow) #:export (answer))

(define end (+ (get-internal-run-time) 20000000))
(let spin () (when (< (get-internal-run-time) end) (spin)))
(define answer 42)
