;;; Native code uses a value that it has loaded again only while nothing can have changed it.
;modes default off eager stress
(define (show x) (write x) (newline))

;; The result once the procedure is hot. Each call gets new arguments.
(define (when-hot procedure make-arguments)
  (do ((i 0 (+ i 1))
       (result #f (apply procedure (make-arguments))))
      ((= i 400) result)))
(define (twice object) (list object object))

;; A store through another name for the same object.
(show (when-hot (lambda (a b) (let ((old (car a))) (set-car! b 2) (list old (car a) (cdr a))))
                (lambda () (twice (cons 1 0)))))
;=> (1 2 0)
(show (when-hot (lambda (a b) (set-cdr! a 1) (set-cdr! b 2.5) (list (cdr a) (cdr b)))
                (lambda () (twice (cons 0 0)))))
;=> (2.5 2.5)
(define-record-type cell (make-cell x y) cell? (x cell-x set-cell-x!) (y cell-y))
(show (when-hot (lambda (a b) (let ((old (cell-x a))) (set-cell-x! b (cell-y a)) (list old (cell-x a))))
                (lambda () (twice (make-cell 1 2)))))
;=> (1 2)
(show (when-hot (lambda (v i j) (let ((old (vector-ref v i))) (vector-set! v j 9) (list old (vector-ref v i))))
                (lambda () (list (vector 1 2) 1 1))))
;=> (2 9)
(show (when-hot (lambda (v i) (vector-set! v 0 7) (vector-set! v i 8) (list (vector-ref v 0) (vector-ref v 1)))
                (lambda () (list (vector 1 2) 0))))
;=> (8 2)

;; A store on one way to a join, and in a loop.
(show (when-hot (lambda (a store?) (let ((old (car a))) (when store? (set-car! a 2)) (list old (car a))))
                (lambda () (list (list 1) #t))))
;=> (1 2)
(show (when-hot (lambda (a) (car a) (do ((sum 0 (+ sum (car a)))) ((> sum 10) sum) (set-car! a (+ (car a) 1))))
                (lambda () (list (list 1)))))
;=> 14

;; A store that a built-in makes, or a procedure that is not inlined.
(define counter 0)
(define (count!) (set! counter (+ counter 1)))
(show (when-hot (lambda (v) (let ((old (vector-ref v 0))) (vector-fill! v 5) (list old (vector-ref v 0))))
                (lambda () (list (vector 1)))))
;=> (1 5)
(show (when-hot (lambda (calls) (let ((old counter)) (apply (car calls) (cdr calls)) (- counter old)))
                (lambda () (list (list count!)))))
;=> 1

;; A store that a port's own procedure makes.
(define port (make-soft-port (vector #f #f #f (lambda () (count!) #\a) #f) "r"))
(show (when-hot (lambda (port) (let ((old counter)) (read-char port) (- counter old)))
                (lambda () (list port))))
;=> 1
