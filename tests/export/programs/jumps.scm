;;; Every way to leave a frame or to come back to one.
(define (fibo n) (if (< n 2) n (+ (fibo (- n 1)) (fibo (- n 2)))))
(define (spin n) (if (> n 0) (spin (- n 1)) 'done))
(define (|a;b <"é">\n2| text) text)

(define (leave k) (+ 1 (k 'out)))
(define (dive k) (+ 1 (leave k)))
(define (escaper) (list (call/cc dive) (spin 0)))

(define (fail) (+ 1 (raise 'oops)))
(define (catcher) (list (guard (e (#t e)) (fail)) (spin 0)))

(define again #f)
(define (keep! k) (set! again k) 1)
(define (inner) (+ 1 (call/cc keep!)))
(define (outer) (+ 1 (inner)))
(define (resume) (let ((k again)) (set! again #f) (+ 1 (k 10))))
(define (twice) (let ((n (outer))) (if again (list (resume)) n)))

(define (quit) (+ 1 (exit 0)))

(fibo 3)
(spin 2)
(|a;b <"é">\n2| "say \"hi\"")
(escaper)
(catcher)
(twice)
(gc)
(quit)
