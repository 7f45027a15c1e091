;; A frame that an escape is leaving still knows its callers, though they have left the stack.
(use-modules (sonde hooks))

(define (inner k) (list (k 'out)))
(define (middle k) (list (inner k)))
(define (outer k) (list (middle k)))

(define (names frame count)
  (if (= count 0)
      '()
      (cons (frame-procedure-name frame) (names (frame-previous frame) (- count 1)))))
(define (show-callers frame)
  (when (eq? (frame-procedure-name frame) 'inner)
    (write (names frame 3))
    (newline)))

(define hook (attach-hook 'pop-frame show-callers #:only '(inner middle outer)))
(call/cc outer)  ;=> (inner middle outer)
(detach-hook hook)
