;;; Each kind of event that a trace has.
(define (down n) (if (= n 0) 'done (down (- n 1))))
(define (fail) (raise 'oops))
(define (both) (list (down 1) (call/cc (lambda (k) (k "é"))) (guard (e (#t e)) (fail))))
(display (both))
(gc)
(do ((i 0 (+ i 1))) ((= i 2)))
