;;; The part of the prelude that only Sonde runs. Every few calls of `toggle!`, hooks come or go.
;;; Their events, and the stack at each call, are summed.
(use-modules (sonde hooks) (srfi srfi-1) (ice-9 control) (ice-9 receive))

(define hooks '())
(define ticks 0)
(define events 0)

(define (note! . items)
  (string-for-each (lambda (c) (set! events (modulo (+ (* events 31) (char->integer c)) 1000003)))
                   (call-with-output-string (lambda (port) (write items port)))))

(define (stack frame)
  (if frame (cons (frame-source frame) (stack (frame-previous frame))) '()))

(define (attach-all procedures)
  (define (attach event describe)
    (attach-hook event (lambda (frame) (note! event (describe frame))) #:only procedures))
  (list (attach 'apply (lambda (frame) (list (frame-arguments frame) (stack frame))))
        (attach 'return frame-return-values)
        (attach 'push-frame frame-procedure-name)
        (attach 'pop-frame frame-procedure-name)
        (attach 'abort frame-procedure-name)))

(define (toggle! period . procedures)
  (set! ticks (+ ticks 1))
  (when (= 0 (modulo ticks period))
    (for-each detach-hook hooks)
    (set! hooks (if (pair? hooks) '() (attach-all procedures)))))

(define (detach-all!)
  (for-each detach-hook hooks)
  (set! hooks '())
  (set! ticks 0)
  (set! events 0))

(define (error-text e) (and (error-object? e) (error-object-message e)))
