(define (show x) (write x) (newline))

;; A loop's variables change all at once, and each iteration has its own.
(show (let loop ((a 1) (b 2) (c 3) (n 4)) (if (= n 0) (list a b c) (loop b c a (- n 1))))) ;=> (2 3 1)
(show (map (lambda (f) (f))
           (do ((i 0 (+ i 1)) (fs '() (cons (lambda () i) fs))) ((= i 3) fs)))) ;=> (2 1 0)
(show (map (lambda (f) (f))
           (let loop ((i 0) (fs '()))
             (if (= i 3) fs (loop (+ i 1) (cons (lambda () (set! i (* i 10)) i) fs))))))
;=> (20 10 0)

;; A named let that is not a loop.
(show (let copy ((l '(1 2))) (if (null? l) '() (cons (car l) (copy (cdr l)))))) ;=> (1 2)
(show (procedure? (let self () self))) ;=> #t
(show (let f ((n 0)) (if (= n 0) (begin (set! f (lambda (n) 'replaced)) (f 1)) 'original)))
;=> replaced

;; An inner loop may go on with an outer one.
(show (let rows ((i 0) (sum 0))
        (if (= i 4)
            sum
            (let columns ((j 0) (sum sum))
              (if (> j i) (rows (+ i 1) sum) (columns (+ j 1) (+ sum j))))))) ;=> 10

;; Procedures that capture each other, and values defined between them.
(define (parity limit)
  (define (even? n) (if (= n limit) yes (odd? (+ n 1))))
  (define yes (list 'even))
  (define (odd? n) (if (= n limit) no (even? (+ n 1))))
  (define early (lambda () (lambda () no)))
  (define kept (early))
  (define no (list 'odd))
  (list (even? 0) (odd? 0) (kept)))
(show (parity 6)) ;=> ((even) (odd) (odd))

;; Operands are evaluated left to right, and keep the value that they had then.
(show (let ((x 1)) (list x (begin (set! x 2) x) (let ((y x)) (set! x 3) y) x))) ;=> (1 2 2 3)
(show (let ((a #f) (b 2)) (list (or a b) (and b a) (or a (let ((c a)) (or c b)))))) ;=> (2 #f 2)

(define (rest a . more) (list a more))
(show (list (rest 1) (rest 1 2 3 4 5 6 7 8 9))) ;=> ((1 ()) (1 (2 3 4 5 6 7 8 9)))
(show (apply + (make-list 100000 1))) ;=> 100000

;; A continuation that comes back into a `letrec` assigns all of its variables again,
(show (let ((again #f))
        (letrec ((n 0)
                 (x (call/cc (lambda (k) 0)))
                 (y (call/cc (lambda (k) (set! again k) 0))))
          (if again
              (let ((k again)) (set! again #f) (set! n 1) (set! x 1) (set! y 1) (k 0))
              (list n x y))))) ;=> (0 0 0)
;; in the places that they had before.
(show (letrec ((x (call/cc (lambda (k) (list 'first k)))))
        (if (eq? (car x) 'first)
            ((cadr x) (list 'second (lambda () x)))
            (eq? x ((cadr x)))))) ;=> #t
;; The first time, a value may use and assign those before it.
(show (letrec ((count 0) (next! (lambda () (set! count (+ count 1)) count)) (a (next!)) (b (next!)))
        (list count a b))) ;=> (2 1 2)
