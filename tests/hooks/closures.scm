;; A hook on one closure sees no instructions of the others that share its code.
(use-modules (sonde hooks))

(define (adder n) (lambda (x) (+ x n)))
(define add-1 (adder 1))
(define add-2 (adder 2))

(define (sees? chosen procedure)
  (let* ((seen #f)
         (hook (attach-hook 'next-instruction (lambda (frame) (set! seen #t)) #:only chosen)))
    (procedure 0)
    (detach-hook hook)
    seen))

(write (list (sees? add-1 add-1) (sees? add-1 add-2) (sees? 'add-2 add-2) (sees? 'add-2 add-1)))
;=> (#t #f #t #f)
(newline)
