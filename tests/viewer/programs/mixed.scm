;;; Three zones, each with something that the page should point out. The argument is the
;;; milliseconds that `descend` gets.
(use-modules (sonde profile))

(define (for-a-while milliseconds thunk)
  (let ((end (+ (get-internal-run-time) (* milliseconds (/ internal-time-units-per-second 1000)))))
    (do () ((> (get-internal-run-time) end))
      (thunk))))

(define (scramble x)
  (modulo (+ (* x 48271) 11) 2147483647))

(define (stir n)
  (do ((i 0 (+ i 1))
       (x 1 (scramble x)))
      ((= i n) x)))

(define (step x)
  (+ x 1))

(define (descend depth)
  (if (< depth 2)
      depth
      (+ (descend (- depth 1)) (descend (- depth 2)))))

(define kept '())

(define (build n)
  (if (= n 0) '() (cons (build (- n 1)) (build (- n 1)))))

(define (hoard)
  (set! kept (build 19))
  #t)

(define (main milliseconds)
  (with-zone 'numbers (for-a-while 150 (lambda () (stir 100000) #t)))
  (with-zone 'trees (for-a-while 150 hoard))
  (with-zone 'calls (for-a-while milliseconds (lambda () (descend 20) #t)))
  (for-each step (append (iota 2000) (make-list 2000 0.5)))
  #t)

(main (string->number (cadr (command-line))))
