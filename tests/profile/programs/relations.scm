;; Relations whose work is all in procedures that the templates of macros make.
(define-module (logic relations)
  #:export (solve))

(define-syntax goal
  (syntax-rules ()
    ((_ (state) body) (lambda (state) body))))

(define (fasto)
  (goal (state)
    (+ state 1)))

(define (slowo)
  (goal (state)
    (- state 1)))

(define next
  (let ((count 0))
    (lambda ()
      (set! count (+ count 1))
      count)))

(define (solve)
  (list ((fasto) (next)) ((slowo) (next))))
