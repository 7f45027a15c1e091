(define (id x) x)
(define (fact n)
  (if (= n 0)
      1
      (* n (fact (- n 1)))))
(define (spin n) (if (> n 0) (spin (- n 1)) (id 0)))
(define (leave k) (k 1) 2)
(define (scaled x)
  (let ((y (* 2 x)))
    (list (id y))))

;; A handler that writes its label, the frame's name and whatever follows.
(define (say label)
  (lambda (frame . more)
    (write (cons* label (frame-procedure-name frame) more))))

(define (message-of thunk)
  (display (guard (error (#t (error-object-message error))) (thunk) "no error"))
  (newline))

(define-syntax-rule (tracing body ...)
  (begin (set-vm-trace-level! 1)
         body ...
         (set-vm-trace-level! 0)
         (newline)))

(define-syntax-rule (with-trap trap body ...)
  (let ((disable trap))
    (tracing body ...)
    (disable)))
