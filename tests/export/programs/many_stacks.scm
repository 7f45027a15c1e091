;; Allocates under 4^7 different stacks, with a chain of as many more frames as its argument says
;; beneath them. No procedure is on a stack twice, so none is folded as recursion.
(define (name level branch)
  (string->symbol (format #f "level-~a-~a" level branch)))

(define (define! name body)
  (eval `(define (,name) ,@body #t) (interaction-environment)))

(define kept #f)
(define (small) (set! kept (make-bytevector 600000)))
(define (large) (set! kept (make-bytevector 900000)))

(define (calls level)
  (if (= level 7)
      '((small) (large))
      (map (lambda (branch) (list (name level branch))) (iota 4))))

(do ((level 0 (+ level 1))) ((= level 7))
  (for-each (lambda (branch) (define! (name level branch) (calls (+ level 1)))) (iota 4)))

(define depth (string->number (cadr (command-line))))
(define! (name 'chain 0) (calls 0))
(do ((i 1 (+ i 1))) ((> i depth))
  (define! (name 'chain i) `((,(name 'chain (- i 1))))))
((eval (name 'chain depth) (interaction-environment)))
